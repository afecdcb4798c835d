using System.Linq;
using UnityEngine;
using UnityEngine.Rendering;

namespace Terrane
{
    /// <summary>Keeps a Terrain's water, slabs, skirts, caves and plain buildings as its children.</summary>
    public static class TerrainMeshWriter
    {
        private const string WaterName = "Terrane water";
        private const string SlabsName = "Terrane slabs";
        private const string SkirtsName = "Terrane skirts";
        private const string RockName = "Terrane rock";
        private const string PoolsName = "Terrane pools";
        private const string WallsName = "Terrane walls";
        private const string RoofsName = "Terrane roofs";
        private static readonly string[] Names = { WaterName, SlabsName, SkirtsName, RockName,
                                                   PoolsName, WallsName, RoofsName };

        public static void Write(Terrain terrain, TerrainUpdate update, TerranePalette palette)
        {
            if (update.Water != null) Fill(terrain, WaterName, update.Water, palette.Water);
            if (update.Skirts != null)
                Fill(terrain, SkirtsName, update.Skirts, palette.MaterialOf(new Color(0.27f, 0.27f, 0.2f)));
            if (update.Slabs != null) Fill(terrain, SlabsName, update.Slabs, palette.Slabs);
            if (update.Rock != null) Fill(terrain, RockName, update.Rock, palette.Rock);
            if (update.Pools != null) Fill(terrain, PoolsName, update.Pools, palette.Water);
            if (update.Trees != null)
            {
                TerrainMesh.OfBuildings(update, species => !palette.HasPrefab(species), out TerrainMesh walls,
                                        out TerrainMesh roofs);
                Fill(terrain, WallsName, walls, palette.MaterialOf(new Color(0.84f, 0.8f, 0.72f)));
                Fill(terrain, RoofsName, roofs, palette.MaterialOf(new Color(0.6f, 0.37f, 0.28f)));
            }
            foreach (MeshFilter part in PartsOf(terrain))
                part.transform.localPosition = update.Range.Lowest * Vector3.down;
        }

        /// <summary>Those parts that can be walked on.</summary>
        public static MeshFilter[] SolidsOf(Terrain terrain) =>
            PartsOf(terrain).Where(part => IsWalkable(part.name)).ToArray();

        public static MeshFilter[] PartsOf(Terrain terrain) =>
            Names.Select(name => Find(terrain, name)).Where(part => part != null).ToArray();

        private static bool IsWalkable(string name) => name == SlabsName || name == RockName;

        private static bool IsSolid(string name) => IsWalkable(name) || name == WallsName || name == RoofsName;

        private static MeshFilter Find(Terrain terrain, string name)
        {
            Transform child = terrain.transform.Find(name);
            return child != null ? child.GetComponent<MeshFilter>() : null;
        }

        private static void Fill(Terrain terrain, string name, TerrainMesh source, Material material)
        {
            bool isEmpty = source.Triangles.Count == 0;
            MeshFilter part = Find(terrain, name);
            if (part == null && isEmpty) return;
            if (part == null)
            {
                part = new GameObject(name, typeof(MeshRenderer)).AddComponent<MeshFilter>();
                part.transform.SetParent(terrain.transform, false);
                part.sharedMesh = new Mesh { name = name, indexFormat = IndexFormat.UInt32 };
                if (IsSolid(name)) part.gameObject.AddComponent<MeshCollider>();
            }
            Mesh mesh = part.sharedMesh;
            mesh.Clear();
            mesh.SetVertices(source.Vertices.ConvertAll(vertex => vertex.ToVector()));
            mesh.SetUVs(0, source.Vertices.ConvertAll(vertex => new Vector2(vertex.X, vertex.Z)));
            mesh.SetTriangles(source.Triangles, 0);
            if (source.Normals.Count == 0)
            {
                mesh.RecalculateNormals();
            }
            else
            {
                mesh.SetNormals(source.Normals.ConvertAll(normal => normal.ToVector()));
                mesh.SetColors(Enumerable.Range(0, source.Vertices.Count)
                                   .Select(i => new Color32(source.Colors[4 * i], source.Colors[4 * i + 1],
                                                            source.Colors[4 * i + 2], source.Colors[4 * i + 3]))
                                   .ToList());
            }
            MeshRenderer renderer = part.GetComponent<MeshRenderer>();
            renderer.sharedMaterial = material;
            renderer.enabled = material != null;
            renderer.shadowCastingMode = IsSolid(name) ? ShadowCastingMode.On : ShadowCastingMode.Off;
            if (!part.TryGetComponent(out MeshCollider collider)) return;
            // It cooks a mesh only when it is given one.
            collider.sharedMesh = null;
            if (!isEmpty) collider.sharedMesh = mesh;
        }
    }
}
