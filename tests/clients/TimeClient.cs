// Prints the median milliseconds of one step on each file:
//   TimeClient.exe MS inflate|decode|recycle BIN_FILE...
//   TimeClient.exe MS request URL SPEC_FILE...
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Globalization;
using System.IO;
using System.IO.Compression;
using System.Linq;
using Meshd;

static class TimeClient
{
    static void Inflate(byte[] file)
    {
        var body = new byte[BitConverter.ToInt32(file, 12)];
        using (var gzip = new GZipStream(new MemoryStream(file, 16, BitConverter.ToInt32(file, 8)), CompressionMode.Decompress))
            for (int filled = 0; filled < body.Length;) filled += gzip.Read(body, filled, body.Length - filled);
    }

    static Action StepOf(string name, Client client, string path)
    {
        if (name == "request")
        {
            Spec spec = Spec.Parse(File.ReadAllText(path));
            return () => client.GetAsync(spec).Wait();
        }
        byte[] file = File.ReadAllBytes(path);
        if (name == "decode") return () => BinReader.Read(file);
        if (name == "recycle") return () => BinReader.Read(file).Recycle();
        return () => Inflate(file);
    }

    static double MedianTime(Action step, double duration)
    {
        var times = new List<double>();
        for (var all = Stopwatch.StartNew(); times.Count == 0 || all.ElapsedMilliseconds < duration;)
        {
            var clock = Stopwatch.StartNew();
            step();
            times.Add(clock.Elapsed.TotalMilliseconds);
        }
        times.Sort();
        return times[times.Count / 2];
    }

    static void Main(string[] arguments)
    {
        double duration = double.Parse(arguments[0], CultureInfo.InvariantCulture);
        Client client = arguments[1] == "request" ? new Client(arguments[2]) : null;
        foreach (string path in arguments.Skip(client == null ? 2 : 3))
        {
            Action step = StepOf(arguments[1], client, path);
            MedianTime(step, duration); // the warm-up
            Console.WriteLine(MedianTime(step, duration).ToString(CultureInfo.InvariantCulture));
        }
        Exit.Now();
    }
}
