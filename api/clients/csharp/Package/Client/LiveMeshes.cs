using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;

namespace Meshd
{
    /// <summary>
    /// A set of meshes that changes. One request is under way at a time, and all calls made meanwhile share the next.
    /// Changes are applied in the caller's synchronization context: in Unity, on the main thread.
    /// </summary>
    public abstract class LiveMeshes : IDisposable
    {
        protected readonly object Gate = new object();
        readonly Dictionary<string, MeshData> meshes = new Dictionary<string, MeshData>();
        readonly CancellationTokenSource closing = new CancellationTokenSource();
        readonly Client client;
        Task last = Task.CompletedTask;
        bool lastIsWaiting;

        protected LiveMeshes(Client client) { this.client = client; }

        /// <summary>The current meshes, by name. Only LOD 0 is kept.</summary>
        public IReadOnlyDictionary<string, MeshData> Meshes => meshes;
        /// <summary>The last reply.</summary>
        public Result Result { get; private set; }
        /// <summary>The meshes that are new or replace one of their name, and the names that are gone.</summary>
        public event Action<IReadOnlyList<MeshData>, IReadOnlyList<string>> Changed;

        /// <summary>Cancels the request under way. Waiting and later calls complete with no effect.</summary>
        public void Dispose() => closing.Cancel();

        protected abstract Task StepAsync();

        protected Task Schedule()
        {
            lock (Gate)
            {
                if (lastIsWaiting) return last;
                lastIsWaiting = true;
                return last = RunAfter(last);
            }
        }

        async Task RunAfter(Task earlier)
        {
            if (earlier.IsCompleted) await Task.Yield(); // Schedule must store this task before it starts
            await Task.WhenAny(earlier); // its error is its own callers'
            lock (Gate) lastIsWaiting = false;
            try { await StepAsync(); }
            catch (Exception) when (closing.IsCancellationRequested) { }
        }

        protected Task<Result> RequestAsync(Spec spec) => client.GetAsync(spec, closing.Token);

        protected void Apply(Result result, string[] dropped)
        {
            closing.Token.ThrowIfCancellationRequested();
            MeshData[] added = Array.FindAll(result.Meshes, mesh => mesh.Lod == 0);
            foreach (string name in dropped) meshes.Remove(name);
            foreach (MeshData mesh in added) meshes[mesh.Name] = mesh;
            Result = result;
            Changed?.Invoke(added, dropped);
        }
    }

    /// <summary>A dig map whose edits fetch only the chunks that they touch (docs/dig.md).</summary>
    public sealed class DigMap : LiveMeshes
    {
        readonly Spec spec;
        readonly List<object> edits;
        int kept, seen = -1;

        /// <param name="spec">Its chunk_size is 32 by default.</param>
        public DigMap(Client client, Spec spec) : base(client)
        {
            this.spec = new Spec(spec) { ["type"] = "dig" };
            // The caller may go on to change its cells or image.
            foreach (var field in spec.Where(it => it.Value is byte[])) this.spec[field.Key] = ((byte[])field.Value).Clone();
            if (!spec.ContainsKey("chunk_size") && !spec.ContainsKey("chunkSize")) this.spec["chunk_size"] = 32;
            edits = (spec.Get("edits") as IEnumerable ?? new object[0]).Cast<object>().ToList();
            kept = edits.Count;
        }

        /// <summary>All edits so far: save them to restore the map.</summary>
        public object[] Edits { get { lock (Gate) return edits.ToArray(); } }

        /// <summary>
        /// Adds edits, and completes once Meshes shows them. With none, it just loads the map. Edits that are
        /// refused are forgotten, with those sent beside them. After any other failure they go with the next call.
        /// </summary>
        public Task UpdateAsync(params Spec[] more)
        {
            var copies = (List<object>)Json.Parse(Json.Write(more));
            lock (Gate) edits.AddRange(copies);
            return Schedule();
        }

        protected override async Task StepAsync()
        {
            object[] sent = Edits;
            if (sent.Length == seen) return;
            Result result;
            try { result = await RequestAsync(new Spec(spec) { ["edits"] = sent, ["changed_since"] = seen }); }
            catch (MeshdException error) when (error.Status == 413 || error.Status == 422)
            {
                lock (Gate) edits.RemoveRange(kept, sent.Length - kept);
                throw;
            }
            kept = seen = sent.Length;
            Apply(result, new string[0]);
        }
    }

    /// <summary>A planet whose patches follow a camera (docs/planet.md).</summary>
    public sealed class Planet : LiveMeshes
    {
        readonly Spec spec;
        double[] camera, shown = new double[0];

        public Planet(Client client, Spec spec) : base(client) { this.spec = new Spec(spec) { ["type"] = "planet" }; }

        /// <summary>Completes once Meshes suits this camera, measured from the planet's centre, or a later one.</summary>
        public Task UpdateAsync(double x, double y, double z)
        {
            lock (Gate) camera = new[] { x, y, z };
            return Schedule();
        }

        protected override async Task StepAsync()
        {
            double[] wanted = camera;
            if (wanted.SequenceEqual(shown)) return;
            Result result = await RequestAsync(new Spec(spec) { ["camera"] = wanted, ["have"] = Meshes.Keys });
            shown = wanted;
            Apply(result, ((List<object>)result.Info["drop"]).Cast<string>().ToArray());
        }
    }
}
