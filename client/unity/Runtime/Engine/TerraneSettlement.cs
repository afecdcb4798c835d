using System.Linq;
using UnityEngine;

namespace Terrane
{
    /// <summary>Marks a settlement's centre. Its object has the settlement's name, and is a child of its
    /// Terrain.</summary>
    [AddComponentMenu("")]
    public sealed class TerraneSettlement : MonoBehaviour
    {
        public ulong id;
        [Tooltip("The name of its table in the recipe.")]
        public string type;
        [SerializeField]
        [HideInInspector]
        private Vector3 center;

        /// <summary>One that is still there keeps its object, with whatever has been put under it.</summary>
        internal static void Write(Terrain terrain, TerrainUpdate update)
        {
            TerraneSettlement[] marks = terrain.GetComponentsInChildren<TerraneSettlement>();
            foreach (TerraneSettlement mark in marks)
            {
                mark.Stand(update.Range);
                if (update.Settlements?.All(one => one.Id != mark.id) == true) DestroyImmediate(mark.gameObject);
            }
            foreach (TerrainSettlement one in update.Settlements ?? new TerrainSettlement[0])
            {
                TerraneSettlement mark =
                    marks.FirstOrDefault(old => old.id == one.Id) ?? new GameObject().AddComponent<TerraneSettlement>();
                mark.transform.SetParent(terrain.transform, false);
                (mark.name, mark.id, mark.type, mark.center) = (one.Name, one.Id, one.Type, one.Position.ToVector());
                mark.Stand(update.Range);
            }
        }

        private void Stand(HeightRange range) => transform.localPosition = center + range.Lowest * Vector3.down;

#if UNITY_EDITOR
        private void OnDrawGizmos() => UnityEditor.Handles.Label(transform.position + 25 * Vector3.up, name);
#endif
    }
}
