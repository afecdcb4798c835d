using System;
using System.Collections.Generic;
using UnityEngine;
using UnityEngine.Rendering;

namespace Terrane
{
    /// <summary>Says which server and world to use, and what its names look like in this project.</summary>
    [CreateAssetMenu(menuName = "Terrane/Palette")]
    public sealed class TerranePalette : ScriptableObject
    {
        [Serializable]
        public sealed class SurfaceEntry
        {
            public string name;
            public TerrainLayer layer;
        }

        [Serializable]
        public sealed class SpeciesEntry
        {
            public string name;
            [Tooltip(
                "One for each variant; they repeat if there are too few. With none, a building is a plain house and " +
                "any other species is left out.")]
            public GameObject[] prefabs = new GameObject[0];
            [Tooltip("Materials whose colour follows the seasons.")]
            public Material[] seasonalMaterials = new Material[0];
        }

        [Serializable]
        public sealed class CoverEntry
        {
            public string name;
            [Tooltip("A mesh to scatter. With neither this nor a texture, the cover is left out.")]
            public GameObject prefab;
            public Texture2D texture;
        }

        [Tooltip("The server's HTTP port, as an http:// or https:// URL.")]
        public string server = "http://127.0.0.1:7421";
        [Tooltip("Empty for the server's default world.")]
        public string world = "";
        [Tooltip("Every Terrain spans these heights, in 32,766 steps. Streaming widens them when it must.")]
        public float lowest = -200;
        public float highest = 4800;
        [Tooltip("Your render pipeline's terrain material. If empty, the editor fills in the pipeline's default.")]
        public Material terrainMaterial;
        [Tooltip("For water. If empty, it is plain blue.")]
        public Material waterMaterial;
        [Tooltip("For platforms and bridges. If empty, they are plain brown.")]
        public Material slabMaterial;
        [Tooltip("For caves, arches and tunnels. If empty, they are plain grey.")]
        public Material rockMaterial;
        [Tooltip("Plain colours are copies of this. If empty, the editor fills in the pipeline's default.")]
        public Material plainMaterial;
        public List<SurfaceEntry> surfaces = new List<SurfaceEntry>();
        public List<SpeciesEntry> species = new List<SpeciesEntry>();
        public List<CoverEntry> covers = new List<CoverEntry>();

        [NonSerialized]
        private readonly Dictionary<string, TerrainLayer> plainLayers = new Dictionary<string, TerrainLayer>();

        [NonSerialized]
        private readonly Dictionary<Color, Material> plainMaterials = new Dictionary<Color, Material>();

        [NonSerialized]
        private TerraneClient client;
        [NonSerialized]
        private string clientServer;

        /// <summary>Set it from code, so that it is not saved in the asset. It can be renewed at any time. It is
        /// for the server that the palette names at that moment, and no other gets it.</summary>
        public string Token
        {
            get {
                return client?.Token;
            }
            set {
                Connect().Token = value;
            }
        }

        public HeightRange Range => new HeightRange(lowest, highest);

        public Material Water => waterMaterial != null ? waterMaterial : MaterialOf(new Color(0.16f, 0.36f, 0.48f));

        public Material Slabs => slabMaterial != null ? slabMaterial : MaterialOf(new Color(0.45f, 0.36f, 0.26f));

        public Material Rock => rockMaterial != null ? rockMaterial : MaterialOf(new Color(0.48f, 0.46f, 0.43f));

        /// <summary>HDRP draws only so many layers of a Terrain.</summary>
        public static int MostLayers =>
            GraphicsSettings.currentRenderPipeline?.GetType().Name == "HDRenderPipelineAsset" ? 8 : int.MaxValue;

#if UNITY_EDITOR
        /// <summary>Pipelines have defaults only in the editor, so a build needs the palette to refer to
        /// them.</summary>
        public void FillMaterial()
        {
            RenderPipelineAsset pipeline = GraphicsSettings.currentRenderPipeline;
            Func<string, Material> builtIn = UnityEditor.AssetDatabase.GetBuiltinExtraResource<Material>;
            if (terrainMaterial == null)
                terrainMaterial =
                    pipeline != null ? pipeline.defaultTerrainMaterial : builtIn("Default-Terrain-Standard.mat");
            if (plainMaterial == null)
                plainMaterial = pipeline != null ? pipeline.defaultMaterial : builtIn("Default-Material.mat");
        }

        private void Reset() => FillMaterial();
#endif

        /// <summary>Null if the palette has no plain material.</summary>
        public Material MaterialOf(Color color)
        {
            if (plainMaterial == null) return null;
            if (!plainMaterials.TryGetValue(color, out Material material) || material == null)
                material = plainMaterials[color] = new Material(plainMaterial) { color = color };
            return material;
        }

        /// <summary>A layer of the surface's flat colour.</summary>
        public static TerrainLayer PlainLayer(Surface surface)
        {
            var texture = new Texture2D(1, 1, TextureFormat.RGB24, false) { name = surface.Name };
            texture.SetPixel(0, 0, surface.Color.ToColor());
            texture.Apply();
            return new TerrainLayer {
                name = surface.Name,
                diffuseTexture = texture,
                tileSize = Vector2.one * surface.Tiling,
                smoothness = 1 - surface.Roughness,
                metallic = surface.Metallic,
            };
        }

        /// <summary>The same client while the server and world stay the same, so that all who use the palette see
        /// each other's edits.</summary>
        public TerraneClient Connect()
        {
            if (client == null || clientServer != server)
                client = new TerraneClient(server, world);
            else if (client.World != world)
                client = new TerraneClient(server, world) { Token = Token, TlsEndsElsewhere = client.TlsEndsElsewhere };
            clientServer = server;
            return client;
        }

        public bool HasPrefab(Species one) => species.Exists(entry => entry.name == one.Name &&
                                                                 Array.Exists(entry.prefabs, prefab => prefab != null));

        public TerrainLayer LayerOf(Surface surface)
        {
            SurfaceEntry entry = surfaces.Find(one => one.name == surface.Name);
            if (entry != null && entry.layer != null) return entry.layer;
            if (!plainLayers.TryGetValue(surface.Name, out TerrainLayer layer) || layer == null)
            {
                layer = plainLayers[surface.Name] = PlainLayer(surface);
            }
            return layer;
        }
    }
}
