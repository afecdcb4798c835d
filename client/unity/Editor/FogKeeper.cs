using UnityEditor;
using UnityEditor.Build;
using UnityEditor.Build.Reporting;
using UnityEngine.Rendering;

namespace Terrane.Editor
{
    /// <summary>A build leaves out the fog modes that no scene has saved, and TerraneEnvironment turns its own on
    /// only in play.</summary>
    internal sealed class FogKeeper : IPreprocessBuildWithReport
    {
        private const int CustomStripping = 1;

        public int callbackOrder => 0;

        public void OnPreprocessBuild(BuildReport report)
        {
            var settings = new SerializedObject(GraphicsSettings.GetGraphicsSettings());
            SerializedProperty stripping = settings.FindProperty("m_FogStripping");
            if (stripping.intValue != CustomStripping)
            {
                stripping.intValue = CustomStripping;
                settings.FindProperty("m_FogKeepLinear").boolValue = true;
                settings.FindProperty("m_FogKeepExp2").boolValue = true;
            }
            settings.FindProperty("m_FogKeepExp").boolValue = true;
            settings.ApplyModifiedPropertiesWithoutUndo();
        }
    }
}
