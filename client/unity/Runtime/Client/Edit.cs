namespace Terrane
{
    /// <summary>One operation of a batch, as edit_service.proto describes it.</summary>
    public sealed class Edit
    {
        private Edit(ProtoWriter operation)
        {
            Operation = operation.ToArray();
        }

        internal byte[] Operation { get; }

        /// <summary>Tables such as [[height]] and [[clear]].</summary>
        public static Edit Toml(string tables) => Add(new ProtoWriter().Text(1, tables));

        /// <summary>Sets heights, in metres and north row first, as far as their weights say. Null weights are
        /// all 1.</summary>
        public static Edit HeightPatch(Point corner, double spacing, int columns, float[] heights,
                                       float[] weights = null) => Add(2,
                                                                      new ProtoWriter()
                                                                          .Message(1, corner.Write())
                                                                          .Double(2, spacing)
                                                                          .Int(3, columns)
                                                                          .Floats(4, heights)
                                                                          .Floats(5, weights));

        public static Edit PlaceInstance(string species, Point at, float yaw = 0, float scale = 1) =>
            Add(3, new ProtoWriter().Text(1, species).Message(2, at.Write()).Float(3, yaw).Float(4, scale));

        public static Edit RemoveInstance(ulong id,
                                          Point at) => Add(4, new ProtoWriter().Fixed64(1, id).Message(2, at.Write()));

        public static Edit Obstacle(Point center, float sizeX, float sizeZ, float height,
                                    float yaw = 0) => Add(5,
                                                          new ProtoWriter()
                                                              .Message(1, center.Write())
                                                              .Float(2, sizeX)
                                                              .Float(3, sizeZ)
                                                              .Float(4, height)
                                                              .Float(5, yaw));

        /// <summary>Takes away an earlier edit, by an id that ApplyEditsAsync returned.</summary>
        public static Edit Remove(ulong editId) =>
            new Edit(new ProtoWriter().Message(6, new ProtoWriter().Unsigned(1, editId)));

        private static Edit Add(int form, ProtoWriter fields) => Add(new ProtoWriter().Message(form, fields));

        private static Edit Add(ProtoWriter content) => new Edit(new ProtoWriter().Message(1, content));
    }

    public struct AppliedEdits
    {
        public Revision Revision;
        /// <summary>Of the edits that were added, in order.</summary>
        public ulong[] Ids;
    }
}
