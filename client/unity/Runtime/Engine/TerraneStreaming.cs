using System.Collections.Generic;
using System.IO;
using System.Linq;
using UnityEngine;
using UnityEngine.Events;
using UnityEngine.SceneManagement;

namespace Terrane
{
    /// <summary>Keeps Terrains loaded around a transform.</summary>
    [AddComponentMenu("Terrane/Streaming")]
    public sealed class TerraneStreaming : MonoBehaviour
    {
        public TerranePalette palette;
        public Transform target;
        [Tooltip("In place of the palette's server: a bake's folder in StreamingAssets, or its URL.")]
        public string baked;
        [Tooltip("One of the world's quality profiles: pc, console, mobile, or the recipe's own.")]
        public string profile = "console";
        [Tooltip("0 for the profile's.")]
        public float viewDistance = 4000;
        public int budgetMegabytes = 512;
        [Tooltip("Tiles take a small share of the bytes. The finest Terrains are exact, and the rest nearly so.")]
        public bool compact = true;
        [Tooltip("The place in the world, east and south, that the scene's zero starts at.")]
        public double startX;
        public double startZ;
        [Tooltip("The scene is moved back whenever the target is this far out. 0 never moves it.")]
        public float shiftDistance = 2048;
        [Tooltip("Gets what has been added to every root object's position.")]
        public UnityEvent<Vector3> originShifted = new UnityEvent<Vector3>();
        [Tooltip("The target has been put on the ground. Until then it is kept from falling.")]
        public UnityEvent groundReady = new UnityEvent();
        [Tooltip("The NavMesh reaches this far from the target. 0 bakes none.")]
        public float navMeshDistance = 128;
        [Tooltip("The place of the agent type in the project's navigation settings.")]
        public int agentTypeIndex;

        private readonly Dictionary<TileAddress, Terrain> terrains = new Dictionary<TileAddress, Terrain>();
        private readonly Viewer[] viewers = new Viewer[1];
        private readonly TargetLanding landing = new TargetLanding();
        private Transform holder;
        private bool hasLanded;
        private TerrainStreamer streamer;
        private NavMeshBaker baker;
        private SceneOrigin origin;
        private string lastWarning;

        public SceneOrigin Origin => origin;

        /// <summary>For heights and status. Null while disabled.</summary>
        public Streamer Tiles => streamer?.Tiles;

        /// <summary>Null if it streams from a server.</summary>
        public Bake Bake { get; private set; }

        private void Awake() => origin.At = new Point(startX, startZ);

        private void OnEnable()
        {
            if (palette == null || palette.terrainMaterial == null || target == null)
            {
                Warn("it needs a target, and a palette that has a terrain material");
                enabled = false;
                return;
            }
            var settings = new ViewSettings { Profile = profile, ViewDistance = viewDistance, Compact = compact,
                                              BudgetBytes = (long)budgetMegabytes << 20 };
            Bake = null;
            if (!string.IsNullOrEmpty(baked))
                Bake = new Bake(Bake.IsUrl(baked) ? baked : Path.Combine(Application.streamingAssetsPath, baked));
            streamer = Bake == null ? new TerrainStreamer(palette.Connect(), settings, palette.Range)
                                    : new TerrainStreamer(Bake, settings, palette.Range);
            // A root of their own, since this may be on the player.
            holder = new GameObject("Terrane terrains").transform;
            SceneManager.MoveGameObjectToScene(holder.gameObject, gameObject.scene);
            hasLanded = false;
            baker = navMeshDistance > 0 ? new NavMeshBaker(agentTypeIndex, navMeshDistance) : null;
            viewers[0].Position = origin.ToWorld(target.position.x, target.position.z);
        }

        private void OnDisable()
        {
            streamer?.Dispose();
            streamer = null;
            baker?.Dispose();
            baker = null;
            foreach (TileAddress address in new List<TileAddress>(terrains.Keys)) Remove(address);
            if (holder != null) Destroy(holder.gameObject);
        }

        private void LateUpdate()
        {
            if (shiftDistance > 0) Shift(origin.Follow(target.position.x, target.position.z, shiftDistance).ToVector());
            Point before = viewers[0].Position;
            Point at = origin.ToWorld(target.position.x, target.position.z);
            double seconds = Mathf.Max(Time.deltaTime, 1e-3f);
            viewers[0] = new Viewer {
                Position = at,
                HeightAboveGround =
                    hasLanded ? Mathf.Max(target.position.y - (Tiles.HeightAt(at) ?? target.position.y), 0) : 0,
                Velocity = new Point((at.X - before.X) / seconds, (at.Z - before.Z) / seconds),
            };
            Tiles.SetViewers(viewers);
            streamer.Poll()?.ForEach(Apply);
            float? ground = GroundUnder(at);
            hasLanded = ground != null;
            if (landing.Follow(target, ground)) groundReady.Invoke();
            baker?.Follow(target.position, terrains);
            Warn(Tiles.Status.Error?.Message);
        }

        /// <summary>A target lands only on the finest ground, and then any will do.</summary>
        private float? GroundUnder(Point at)
        {
            const int coarsestLod = 20;
            for (int lod = 0; Tiles.World != null && lod <= (hasLanded ? coarsestLod : 0); ++lod)
            {
                if (terrains.TryGetValue(Tiles.World.TileAt(at, lod), out Terrain terrain))
                    return terrain.transform.position.y + terrain.SampleHeight(target.position);
            }
            return null;
        }

        private void Apply(TerrainUpdate update)
        {
            baker?.Note(update);
            if (update.Removed)
            {
                Remove(update.Address);
                return;
            }
            if (!terrains.TryGetValue(update.Address, out Terrain terrain))
                terrain = terrains[update.Address] = TerrainWriter.Create(new TerrainData(), update, palette, holder);
            terrain.transform.position = update.PositionIn(origin).ToVector();
            TerrainWriter.Write(terrain, update, palette);
        }

        private void Remove(TileAddress address)
        {
            Terrain terrain = terrains[address];
            terrains.Remove(address);
            if (terrain == null) return;
            terrain.gameObject.SetActive(false);
            foreach (MeshFilter part in TerrainMeshWriter.PartsOf(terrain)) Destroy(part.sharedMesh);
            Destroy(terrain.terrainData);
            Destroy(terrain.gameObject);
        }

        private void Shift(Vector3 by)
        {
            if (by == Vector3.zero) return;
            // SceneManager does not list the scene of what outlasts a load.
            var lasting = new GameObject();
            DontDestroyOnLoad(lasting);
            foreach (Scene scene in Enumerable.Range(0, SceneManager.sceneCount)
                         .Select(SceneManager.GetSceneAt)
                         .Where(one => one.isLoaded)
                         .Append(lasting.scene))
            {
                foreach (GameObject root in scene.GetRootGameObjects()) root.transform.position += by;
            }
            Destroy(lasting);
            Physics.SyncTransforms();
            baker?.Shift(by);
            originShifted.Invoke(by);
        }

        private void Warn(string message)
        {
            if (message == null || message == lastWarning) return;
            lastWarning = message;
            Debug.LogWarning("Terrane: " + message, this);
        }
    }
}
