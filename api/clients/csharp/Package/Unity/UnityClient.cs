using System;
using System.Threading;
using System.Threading.Tasks;
using UnityEngine;

namespace Meshd
{
    /// <summary>A client that asks for Unity's conventions. Call it from the main thread.</summary>
    public sealed class UnityClient : Client
    {
        public UnityClient(string url = "http://127.0.0.1:8080") : base(url) { Target = Target.Unity; }

        /// <summary>For a spec that gives one mesh at the origin. For any other, use GetAsync and a MeshView.</summary>
        public async Task<Mesh> GetMeshAsync(Spec spec, CancellationToken cancel = default(CancellationToken))
        {
            Result result = await GetAsync(spec, cancel);
            cancel.ThrowIfCancellationRequested();
            MeshData[] shown = Array.FindAll(result.Meshes, mesh => mesh.Lod == 0);
            if (shown.Length == 0) return new Mesh();
            if (shown.Length > 1 || result.Instances.Length > 0 || Array.Exists(shown[0].Origin, x => x != 0))
                throw new InvalidOperationException("This result is not one mesh at the origin; show it with MeshView.Show");
            Mesh uploaded = shown[0].ToMesh();
            result.Recycle();
            return uploaded;
        }
    }
}
