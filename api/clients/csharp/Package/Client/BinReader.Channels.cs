using System;

namespace Meshd
{
    // The loops over values. Mono checks the bounds of every array access and unrolls nothing,
    // so they use pointers and take four values at a time. Each loop's sizes are checked before it starts.
    public sealed unsafe partial class BinReader
    {
        const int Span = 4096, Block = 64, Planes = 4;

        /// <summary>One channel's values, rented like the body.</summary>
        int[] scratch;

        int[] ReadToScratch(int count)
        {
            if (scratch == null || scratch.Length < count) Rent(ref scratch, count, 4);
            ReadChannel(scratch, count);
            return scratch;
        }

        void ReadChannel(int[] values, int count)
        {
            int blocks = (int)((count + Block - 1L) / Block);
            int sizes = Take(4 * Planes), lags = Take(8 * ((count + Span - 1L) / Span)), masks = Take(blocks);
            fixed (byte* body = bytes)
            fixed (int* v = values)
            {
                sbyte** planes = stackalloc sbyte*[Planes];
                for (int p = 0; p < Planes; p++)
                {
                    long size = Block * BlocksInPlane(body + masks, body + masks + blocks, p);
                    Check(size == BitConverter.ToUInt32(bytes, sizes + 4 * p), "the masks of a channel do not match its planes");
                    planes[p] = (sbyte*)body + Take(size);
                }
                for (int start = 0; start < count; start += Span, lags += 8)
                {
                    int stop = Math.Min(count, start + Span);
                    // Even in a new array: a fresh page that is read before it is written faults twice.
                    Array.Clear(values, start, stop - start);
                    for (int p = 0; p < Planes; p++) planes[p] = AddPlane(v + start, v + stop, body + masks + start / Block, planes[p], p);
                    AddPredictions(v, start, stop, BitConverter.ToUInt32(bytes, lags), BitConverter.ToUInt32(bytes, lags + 4));
                }
            }
        }

        static long BlocksInPlane(byte* masks, byte* stop, int p)
        {
            int count = 0;
            for (; masks < stop; masks++) count += *masks >> p & 1;
            return count;
        }

        /// <summary>Returns the rest of the plane.</summary>
        static sbyte* AddPlane(int* v, int* stop, byte* masks, sbyte* plane, int p)
        {
            for (; v < stop; v += Block, masks++)
            {
                if ((*masks >> p & 1) == 0) continue;
                AddBlock(v, v + Block < stop ? v + Block : stop, plane, 1 << 8 * p);
                plane += Block;
            }
            return plane;
        }

        static void AddBlock(int* v, int* stop, sbyte* plane, int weight)
        {
            for (; v + 4 <= stop; v += 4, plane += 4)
            {
                v[0] += plane[0] * weight; v[1] += plane[1] * weight; v[2] += plane[2] * weight; v[3] += plane[3] * weight;
            }
            for (; v < stop; v++) *v += *plane++ * weight;
        }

        static void AddPredictions(int* v, long i, long stop, long a, long b)
        {
            if (a == 0) return;
            for (; i < stop && (i < a + b || (stop - i) % 4 != 0); i++)
                v[i] += (i < a ? 0 : v[i - a]) + (i < b || b == 0 ? 0 : v[i - b]) - (i < a + b || b == 0 ? 0 : v[i - a - b]);
            if (i == stop) return;
            if (b == 0) AddEarlier(v + i, v + stop, v + i - a);
            else if (a == 1) AddLeftAndRise(v + i, v + stop, v + i - b);
            else AddParallelogram(v + i, v + stop, v + i - a, v + i - b, v + i - a - b);
        }

        static void AddEarlier(int* v, int* stop, int* earlier)
        {
            for (; v < stop; v += 4, earlier += 4)
            {
                v[0] += earlier[0]; v[1] += earlier[1]; v[2] += earlier[2]; v[3] += earlier[3];
            }
        }

        static void AddParallelogram(int* v, int* stop, int* left, int* up, int* diagonal)
        {
            for (; v < stop; v += 4, left += 4, up += 4, diagonal += 4)
            {
                v[0] = v[0] + up[0] - diagonal[0] + left[0];
                v[1] = v[1] + up[1] - diagonal[1] + left[1];
                v[2] = v[2] + up[2] - diagonal[2] + left[2];
                v[3] = v[3] + up[3] - diagonal[3] + left[3];
            }
        }

        // The usual parallelogram. A value's rise over the row above carries on in a register, and waits for no store.
        static void AddLeftAndRise(int* v, int* stop, int* up)
        {
            for (int rise = v[-1] - up[-1]; v < stop; v += 4, up += 4)
            {
                rise += v[0]; v[0] = rise + up[0];
                rise += v[1]; v[1] = rise + up[1];
                rise += v[2]; v[2] = rise + up[2];
                rise += v[3]; v[3] = rise + up[3];
            }
        }

        void Unpack(VertexValues attribute, int count)
        {
            float step = F32();
            bool whole = U32() != 0;
            for (int component = 0; component < attribute.Components; component++)
            {
                fixed (int* values = ReadToScratch(count))
                fixed (float* floats = attribute.Values)
                {
                    float* first = floats + attribute.Offset + component;
                    if (whole) Scale(values, values + count, first, attribute.Pitch, step);
                    else Spread(values, values + count, (int*)first, attribute.Pitch);
                }
            }
        }

        static void Scale(int* v, int* stop, float* to, long pitch, float step)
        {
            for (; v + 4 <= stop; v += 4, to += pitch)
            {
                *to = v[0] * step; to += pitch; *to = v[1] * step; to += pitch; *to = v[2] * step; to += pitch; *to = v[3] * step;
            }
            for (; v < stop; v++, to += pitch) *to = *v * step;
        }

        static void Spread(int* v, int* stop, int* to, long pitch)
        {
            for (; v + 4 <= stop; v += 4, to += pitch)
            {
                *to = v[0]; to += pitch; *to = v[1]; to += pitch; *to = v[2]; to += pitch; *to = v[3];
            }
            for (; v < stop; v++, to += pitch) *to = *v;
        }

        void UnpackIndices(MeshData mesh)
        {
            ushort[] narrow = mesh.Indices16;
            if (narrow == null)
            {
                ReadChannel(mesh.Indices32, mesh.IndexCount);
                return;
            }
            fixed (int* values = ReadToScratch(narrow.Length))
            fixed (ushort* to = narrow)
                Narrow(values, values + narrow.Length, to);
        }

        static void Narrow(int* v, int* stop, ushort* to)
        {
            for (; v < stop; v += 3, to += 3) { to[0] = (ushort)v[0]; to[1] = (ushort)v[1]; to[2] = (ushort)v[2]; }
        }

        static bool AllIndicesFit(MeshData mesh)
        {
            uint limit = (uint)mesh.VertexCount;
            if (mesh.Indices16 != null)
                fixed (ushort* indices = mesh.Indices16) return TrianglesFit(indices, indices + mesh.IndexCount, limit);
            fixed (int* indices = mesh.Indices32) return TrianglesFit((uint*)indices, (uint*)indices + mesh.IndexCount, limit);
        }

        static bool TrianglesFit(ushort* corners, ushort* stop, uint limit)
        {
            while (corners < stop && corners[0] < limit && corners[1] < limit && corners[2] < limit) corners += 3;
            return corners == stop;
        }

        static bool TrianglesFit(uint* corners, uint* stop, uint limit)
        {
            while (corners < stop && corners[0] < limit && corners[1] < limit && corners[2] < limit) corners += 3;
            return corners == stop;
        }
    }
}
