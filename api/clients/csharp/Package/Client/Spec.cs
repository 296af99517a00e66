using System;
using System.Collections.Generic;

namespace Meshd
{
    /// <summary>A spec, or any object within one: <c>new Spec("box") { ["size"] = 2 }</c>.</summary>
    public sealed class Spec : Dictionary<string, object>
    {
        public Spec() : base(StringComparer.OrdinalIgnoreCase) { }

        public Spec(string type) : this() { this["type"] = type; }

        /// <summary>A shallow copy.</summary>
        public Spec(IDictionary<string, object> other) : base(other, StringComparer.OrdinalIgnoreCase) { }

        public static Spec Parse(string json) =>
            Json.Parse(json) as Spec ?? throw new FormatException("The JSON is not an object");

        /// <summary>Null if the field is missing, or is the "" that serialisers write for that.</summary>
        public object Get(string name) => TryGetValue(name, out object value) && !"".Equals(value) ? value : null;

        public override string ToString() => Json.Write(this);
    }
}
