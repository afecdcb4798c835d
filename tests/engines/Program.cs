using System;
using System.Runtime.InteropServices;

internal static class Program
{
    // Mono's own exit aborts its timer thread, and crashes if that was sorting its timers.
    public static void Exit()
    {
        Console.Out.Flush();
        ExitAtOnce(0);
    }

    [DllImport("libc", EntryPoint = "_exit")]
    private static extern void ExitAtOnce(int status);
}
