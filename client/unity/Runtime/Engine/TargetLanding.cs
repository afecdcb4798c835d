using UnityEngine;

namespace Terrane
{
    /// <summary>Holds a target still while it has no ground, and then puts it on top.</summary>
    internal sealed class TargetLanding
    {
        private const float EyeHeight = 2;

        private Transform held;
        private float height;

        /// <summary>`ground` is the height under it, or null if there is no Terrain there that will do. True in the
        /// frame in which it is let go.</summary>
        public bool Follow(Transform target, float? ground)
        {
            if (held != target)
            {
                if (ground != null) return false;
                held = target;
                height = target.position.y;
            }
            // It may be moved elsewhere meanwhile, but it does not fall.
            var place = new Vector3(target.position.x, height, target.position.z);
            Collider body = target.GetComponentInChildren<Collider>();
            if (ground != null)
            {
                Physics.SyncTransforms();
                place.y = body != null ? ground.Value + (target.position.y - body.bounds.min.y) + 0.1f
                                       : Mathf.Max(place.y, ground.Value + EyeHeight);
                held = null;
            }
            target.position = place;
            if (target.TryGetComponent(out Rigidbody rigid) && !rigid.isKinematic) rigid.Sleep();
            Physics.SyncTransforms();
            return ground != null;
        }
    }
}
