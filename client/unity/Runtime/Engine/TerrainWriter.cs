using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;

namespace Terrane
{
    /// <summary>Copies the client's arrays into Terrains.</summary>
    public static class TerrainWriter
    {
        private const int DetailCellsInPatch = 32;

        public static Terrain Create(TerrainData data, TerrainUpdate update, TerranePalette palette, Transform parent)
        {
            int cells = update.World.Cells;
            data.heightmapResolution = cells + 1; // It resets the size, so it comes first.
            data.alphamapResolution = cells;
            data.baseMapResolution = cells;
            data.SetDetailResolution(cells, DetailCellsInPatch);
            data.SetDetailScatterMode(DetailScatterMode.InstanceCountMode);
            var holder = new GameObject("Tile " + update.Address);
            holder.transform.SetParent(parent, false);
            holder.AddComponent<TerrainCollider>().terrainData = data;
            Terrain terrain = holder.AddComponent<Terrain>();
            terrain.terrainData = data;
            terrain.materialTemplate = palette.terrainMaterial;
            // Unity joins Terrains of one group, which must be of one size.
            terrain.groupingID = update.Address.Lod;
            terrain.allowAutoConnect = true;
            return terrain;
        }

        public static void Write(Terrain terrain, TerrainUpdate update, TerranePalette palette)
        {
            TerrainData data = terrain.terrainData;
            if (update.Heights != null)
            {
                data.size = update.Size.ToVector();
                data.SetHeights(0, 0, update.Heights);
            }
            if (update.Alphamaps != null)
            {
                int[] surfaces = update.Surfaces;
                float[,,] maps =
                    TerrainArrays.KeepLayers(update.Alphamaps, ref surfaces, update.World, TerranePalette.MostLayers);
                data.terrainLayers = Array.ConvertAll(surfaces, index => palette.LayerOf(update.World.Surfaces[index]));
                data.SetAlphamaps(0, 0, maps);
            }
            if (update.Holes != null) data.SetHoles(0, 0, update.Holes);
            if (update.Trees != null) WriteTrees(data, update, palette);
            if (update.Details != null) WriteDetails(data, update, palette);
            terrain.Flush();
            TerrainMeshWriter.Write(terrain, update, palette);
            TerraneSettlement.Write(terrain, update);
            TerrainCollider collider = terrain.GetComponent<TerrainCollider>();
            if (update.Trees == null || collider == null || !collider.enabled) return;
            // It makes its trees' colliders only when it is enabled.
            collider.enabled = false;
            collider.enabled = true;
        }

        /// <summary>Trees of prefabs that the palette does not have were painted by hand, and stay.</summary>
        private static void WriteTrees(TerrainData data, TerrainUpdate update, TerranePalette palette)
        {
            var managed = new HashSet<GameObject>(palette.species.SelectMany(entry => entry.prefabs));
            List<TreePrototype> prototypes = data.treePrototypes.ToList();
            List<TreeInstance> trees =
                data.treeInstances.Where(tree => !managed.Contains(prototypes[tree.prototypeIndex].prefab)).ToList();
            Func<GameObject, int> indexOf = prefab =>
            {
                if (!prototypes.Exists(one => one.prefab == prefab))
                    prototypes.Add(new TreePrototype { prefab = prefab });
                return prototypes.FindIndex(one => one.prefab == prefab);
            };
            int[][] variants = Array.ConvertAll(update.World.Species,
                                                species => palette.species.Where(entry => entry.name == species.Name)
                                                               .SelectMany(entry => entry.prefabs)
                                                               .Where(prefab => prefab != null)
                                                               .Select(indexOf)
                                                               .ToArray());
            foreach (TerrainTree tree in update.Trees)
            {
                if (tree.Source.Raised) continue; // A Terrain would stand it on the hill above its cave.
                if (tree.Source.Species >= variants.Length || variants[tree.Source.Species].Length == 0) continue;
                int[] own = variants[tree.Source.Species];
                trees.Add(new TreeInstance {
                    position = tree.Position.ToVector(),
                    rotation = tree.Rotation,
                    widthScale = tree.Source.Scale,
                    heightScale = tree.Source.Scale,
                    prototypeIndex = own[tree.Source.Variant % own.Length],
                    color = Color.Lerp(Color.white, new Color(0.8f, 0.8f, 0.8f), tree.Source.Tint),
                    lightmapColor = Color.white,
                });
            }
            data.treePrototypes = prototypes.ToArray();
            data.SetTreeInstances(trees.ToArray(), true);
        }

        private static void WriteDetails(TerrainData data, TerrainUpdate update, TerranePalette palette)
        {
            List<DetailPrototype> prototypes = data.detailPrototypes.ToList();
            var layers = new Dictionary<int, int[,]>();
            double spacing = update.World.TileSize(update.Address.Lod) / update.World.Cells;
            // Changing a Terrain's mode would erase the details that were painted on it.
            bool isCoverage = data.detailScatterMode == DetailScatterMode.CoverageMode;
            for (int i = 0; i < update.Details.Length; ++i)
            {
                Cover cover = update.World.Covers[i];
                TerranePalette.CoverEntry entry = palette.covers.Find(one => one.name == cover.Name);
                if (entry == null || (entry.prefab == null && entry.texture == null)) continue;
                Predicate<DetailPrototype> isIts = one =>
                    entry.prefab != null ? one.prototype == entry.prefab : one.prototypeTexture == entry.texture;
                if (!prototypes.Exists(isIts)) prototypes.Add(PrototypeOf(cover, entry));
                int[,] shares = update.Details[i] ?? new int[update.World.Cells, update.World.Cells];
                layers[prototypes.FindIndex(isIts)] =
                    isCoverage ? shares : TerrainArrays.Counts(shares, cover.Density * spacing * spacing);
            }
            data.detailPrototypes = prototypes.ToArray();
            foreach (KeyValuePair<int, int[,]> layer in layers) data.SetDetailLayer(0, 0, layer.Key, layer.Value);
        }

        private static DetailPrototype PrototypeOf(Cover cover, TerranePalette.CoverEntry entry)
        {
            bool isMesh = entry.prefab != null;
            float size = isMesh ? 1 : cover.Height;
            return new DetailPrototype {
                prototype = entry.prefab,
                prototypeTexture = isMesh ? null : entry.texture,
                usePrototypeMesh = isMesh,
                useInstancing = isMesh,
                renderMode = isMesh ? DetailRenderMode.VertexLit : DetailRenderMode.GrassBillboard,
                minWidth = 0.8f * size,
                maxWidth = 1.2f * size,
                minHeight = 0.8f * size,
                maxHeight = 1.2f * size,
                healthyColor = cover.Color.ToColor(),
                dryColor = cover.Color.ToColor(),
            };
        }
    }
}
