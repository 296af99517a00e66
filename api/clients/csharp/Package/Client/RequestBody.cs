using System.Collections.Generic;
using System.Linq;
using System.Net.Http;
using System.Text;

namespace Meshd
{
    /// <summary>A copy of a spec or a batch, to send once or more: JSON, or a form that has large data beside it.</summary>
    sealed class RequestBody
    {
        const int LeastPart = 16384; // bytes

        // Fixed, so that a balancer which hashes bodies sends equal specs to one replica.
        static readonly string Boundary = new string('m', 70);

        readonly List<KeyValuePair<string, byte[]>> parts = new List<KeyValuePair<string, byte[]>>();
        readonly byte[] json;

        public RequestBody(object specs)
        {
            json = Encoding.UTF8.GetBytes(Json.Write(specs is Spec ? TakeParts((Spec)specs) : specs));
        }

        public HttpContent NewContent()
        {
            if (parts.Count == 0) return new ByteArrayContent(json);
            var form = new MultipartFormDataContent(Boundary) { { new ByteArrayContent(json), "spec" } };
            foreach (var part in parts) form.Add(new ByteArrayContent(part.Value), part.Key);
            return form;
        }

        /// <summary>Returns the rest of the spec.</summary>
        Spec TakeParts(Spec spec)
        {
            var rest = new Spec(spec);
            foreach (var field in spec)
            {
                byte[] bytes = (byte[])(field.Value as byte[])?.Clone() ?? Json.BulkBytes(field.Value, field.Key);
                if (bytes == null || !SuitsPart(bytes) || !field.Key.All(c => c == '_' || char.IsLetter(c))) continue;
                parts.Add(new KeyValuePair<string, byte[]>(field.Key, bytes));
                rest.Remove(field.Key);
            }
            return rest;
        }

        /// <summary>Not if the daemon might take the bytes for text, or if they might hold the boundary: every seventh byte shows that.</summary>
        static bool SuitsPart(byte[] bytes)
        {
            for (int at = 0, run = 0, letter = Boundary[0]; at < bytes.Length; at += 7)
            {
                run = bytes[at] == letter ? run + 1 : 0;
                if (7 * run == Boundary.Length) return false;
            }
            return bytes.Length >= LeastPart && bytes.Any(it => it < 9);
        }
    }
}
