using System;
using System.Collections.Generic;

namespace Meshd
{
    /// <summary>
    /// Large arrays that results gave back. ArrayPool will not do, as a result's arrays must have exact lengths.
    /// They are held weakly, so the collector frees any that nothing asks for.
    /// </summary>
    static class SpareArrays<T>
    {
        const int MostArrays = 32, LeastLength = 4096;

        static readonly List<WeakReference<T[]>> spares = new List<WeakReference<T[]>>();

        public static void Give(T[] array)
        {
            if (array == null || array.Length < LeastLength) return;
            lock (spares)
            {
                if (spares.Count == MostArrays) spares.RemoveAt(0);
                spares.Add(new WeakReference<T[]>(array));
            }
        }

        /// <summary>It may hold old values.</summary>
        public static T[] Take(int length)
        {
            if (length == 0) return Array.Empty<T>();
            return (length < LeastLength ? null : Remove(length)) ?? new T[length];
        }

        static T[] Remove(int length)
        {
            lock (spares)
            {
                for (int i = spares.Count - 1; i >= 0; i--)
                {
                    if (!spares[i].TryGetTarget(out T[] array) || array.Length != length) continue;
                    spares.RemoveAt(i);
                    return array;
                }
                return null;
            }
        }
    }
}
