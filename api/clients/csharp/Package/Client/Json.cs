using System;
using System.Collections.Generic;
using System.Globalization;
using System.Text;

namespace Meshd
{
    /// <summary>.NET Standard has no JSON, and Unity's has no dictionaries.</summary>
    public sealed partial class Json
    {
        const int MostDepth = 64;
        static readonly CultureInfo Invariant = CultureInfo.InvariantCulture;

        readonly string text;
        int at;

        Json(string text) { this.text = text; }

        /// <summary>Gives a Spec, a List of objects, a string, a double, a bool or null.</summary>
        public static object Parse(string text)
        {
            var reader = new Json(text.TrimStart('\uFEFF'));
            object value = reader.Value(0);
            reader.SkipSpace();
            reader.Expect(reader.at == reader.text.Length, "the end");
            return value;
        }

        void Expect(bool found, string what)
        {
            if (!found) throw new FormatException($"The JSON needs {what} at character {at + 1}");
        }

        void SkipSpace()
        {
            while (at < text.Length && char.IsWhiteSpace(text[at])) at++;
        }

        bool Take(string token)
        {
            SkipSpace();
            if (string.CompareOrdinal(text, at, token, 0, token.Length) != 0) return false;
            at += token.Length;
            return true;
        }

        void Items(string close, Action read)
        {
            if (Take(close)) return;
            do read(); while (Take(","));
            Expect(Take(close), "a comma or " + close);
        }

        object Value(int depth)
        {
            Expect(depth <= MostDepth, "less nesting");
            if (Take("\"")) return RestOfString();
            if (Take("true")) return true;
            if (Take("false")) return false;
            if (Take("null")) return null;
            if (Take("["))
            {
                var list = new List<object>();
                Items("]", () => list.Add(Value(depth + 1)));
                return list;
            }
            if (Take("{"))
            {
                var fields = new Spec();
                Items("}", () =>
                {
                    Expect(Take("\""), "a name");
                    string name = RestOfString();
                    Expect(!fields.ContainsKey(name), "a name that it has not used");
                    Expect(Take(":"), "a colon");
                    fields[name] = Value(depth + 1);
                });
                return fields;
            }
            int start = at;
            while (at < text.Length && "+-.0123456789eE".IndexOf(text[at]) >= 0) at++;
            Expect(double.TryParse(text.Substring(start, at - start), NumberStyles.Float, Invariant, out double number), "a value");
            return number;
        }

        char Next()
        {
            Expect(at < text.Length, "a closing quote");
            return text[at++];
        }

        string RestOfString()
        {
            var value = new StringBuilder();
            for (char c; (c = Next()) != '"';)
            {
                if (c != '\\') value.Append(c);
                else if ((c = Next()) == 'u') value.Append((char)Convert.ToUInt16($"{Next()}{Next()}{Next()}{Next()}", 16));
                else
                {
                    int escape = "\"\\/bfnrt".IndexOf(c);
                    Expect(escape >= 0, "a known escape");
                    value.Append("\"\\/\b\f\n\r\t"[escape]);
                }
            }
            return value.ToString();
        }
    }
}
