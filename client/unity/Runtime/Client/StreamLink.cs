using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Net.WebSockets;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Terrane
{
    /// <summary>The streamer's side that runs on the thread pool: it keeps a socket open, and queues what
    /// comes.</summary>
    internal sealed class StreamLink : IDisposable
    {
        private const int RequestMilliseconds = 50;
        // Requests are most of what a player on cached ground costs the server, so small moves wait longer.
        private const int SmallMoveMilliseconds = 1000;
        private const int FirstPauseMilliseconds = 100;
        private const int LongestPauseMilliseconds = 3000;
        private const int ConnectMilliseconds = 10000;
        private const int PingsInDeadline = 3;
        private const int WaitForViewerMilliseconds = 100;

        // It has one of these two.
        private readonly TerraneClient client;
        private readonly Bake bake;
        private readonly ViewReader reader = new ViewReader();
        private readonly CancellationTokenSource stop = new CancellationTokenSource();

        private readonly object gate = new object();
        private readonly LinkedList<ViewStep> steps = new LinkedList<ViewStep>();
        private readonly Stopwatch sincePing = Stopwatch.StartNew();
        private readonly Stopwatch sinceRequest = Stopwatch.StartNew();
        private Viewer[] viewers = new Viewer[0];
        private Viewer[] sentViewers = new Viewer[0];
        private V1.ViewSettings settings;
        private long budget;
        private TimeSpan deadline;
        private bool settingsSent;
        private uint sequence;
        private uint sentSequence;
        private long liveBytes;
        private long droppedBytes;
        private StreamerStatus status;

        public StreamLink(TerraneClient client, Bake bake, ViewSettings settings)
        {
            this.client = client;
            this.bake = bake;
            SetSettings(settings);
            Task.Run(() => KeepCallingAsync());
        }

        public void Dispose() => Task.Run(() => stop.Cancel());

        public void SetSettings(ViewSettings wanted)
        {
            lock (gate)
            {
                settings = wanted.Write(client?.World);
                budget = wanted.BudgetBytes > 0 ? wanted.BudgetBytes : long.MaxValue;
                deadline = wanted.SilenceDeadline;
                settingsSent = false;
                ++sequence;
            }
        }

        public void SetViewers(IList<Viewer> wanted)
        {
            lock (gate)
            {
                if (wanted.SequenceEqual(viewers)) return;
                viewers = wanted.ToArray();
                ++sequence;
            }
        }

        public ViewStep TakeStep()
        {
            lock (gate)
            {
                ViewStep step = steps.First?.Value;
                if (step == null) return null;
                steps.RemoveFirst();
                droppedBytes -= step.Drop.Sum(tile => tile.Bytes);
                return step;
            }
        }

        public StreamerStatus Status(out uint lastSequence)
        {
            lock (gate)
            {
                lastSequence = sequence;
                status.HeldBytes = liveBytes + droppedBytes;
                return status;
            }
        }

        private async Task KeepCallingAsync()
        {
            var random = new Random(Guid.NewGuid().GetHashCode());
            // A game sets its viewers just after the start, and the first of them chooses the replica.
            for (int waited = 0; waited < WaitForViewerMilliseconds && Region() == null; waited += 5)
                await Task.Delay(5);
            for (int pause = FirstPauseMilliseconds; !stop.IsCancellationRequested;)
            {
                TerraneException ended;
                try
                {
                    ended = await(bake == null ? CallAsync() : ReadBakeAsync());
                }
                catch (TerraneException error) when (error.Code == TerraneException.Unauthenticated)
                {
                    ended = error;
                }
                catch (Exception error) when (bake != null)
                {
                    ended = error as TerraneException ??
                        new TerraneException(TerraneException.Unavailable, error.Message, error);
                }
                catch (Exception error)
                {
                    ended = new TerraneException(TerraneException.Unavailable,
                                                 $"no stream from {client.Server}: {error.Message}", error);
                }
                lock (gate)
                {
                    // A bake that lacks a file answers each call, and then fails again.
                    bool recovered = status.Connected && bake == null;
                    pause = recovered ? FirstPauseMilliseconds : Math.Min(2 * pause, LongestPauseMilliseconds);
                    status.Connected = false;
                    status.Error = ended;
                }
                if (ended.Code == TerraneException.FailedPrecondition) client?.ForgetRevision();
                // At random, so that a restarted server does not get all of its clients back at once.
                await Task.Delay(random.Next(pause / 2, pause));
            }
        }

        private string Region()
        {
            lock (gate) return viewers.Select(viewer => TerraneClient.RegionOf(viewer.Position)).FirstOrDefault();
        }

        private async Task<TerraneException> CallAsync()
        {
            using (var socket = new ClientWebSocket()) using (
                CancellationTokenSource call = CancellationTokenSource.CreateLinkedTokenSource(stop.Token))
            {
                string authorization = client.Authorization();
                if (authorization != null) socket.Options.SetRequestHeader("Authorization", authorization);
                if (client.IsLoopback) socket.Options.Proxy = null;
                string region = Region();
                if (region != null) socket.Options.SetRequestHeader(TerraneClient.RegionHeader, region);
                call.CancelAfter(ConnectMilliseconds);
                await socket.ConnectAsync(
                    new Uri("ws" + client.UriOf("StreamService/StreamView").AbsoluteUri.Substring(4)), call.Token);
                lock (gate) settingsSent = false;
                Task sending = KeepSendingAsync(socket, reader.Resume(client.Seen), call.Token);
                try
                {
                    return await KeepReceivingAsync(socket, call);
                }
                catch (Exception) when (call.IsCancellationRequested)
                {
                    return new TerraneException(TerraneException.Unavailable, $"{client.Server} has stopped answering");
                }
                finally
                {
                    call.Cancel();
                    await sending.ContinueWith(ended => ended.Exception);
                }
            }
        }

        private async Task KeepSendingAsync(WebSocket socket, V1.StreamViewRequest first, CancellationToken cancel)
        {
            for (V1.StreamViewRequest request = first;; request = new V1.StreamViewRequest())
            {
                if (AddNews(request))
                    await socket.SendAsync(new ArraySegment<byte>(request.ToArray()), WebSocketMessageType.Binary, true,
                                           cancel);
                await Task.Delay(RequestMilliseconds, cancel);
            }
        }

        private bool AddNews(V1.StreamViewRequest request)
        {
            Viewer[] all;
            lock (gate)
            {
                bool pings = sincePing.Elapsed.Ticks > deadline.Ticks / PingsInDeadline;
                bool canWait = sinceRequest.ElapsedMilliseconds < SmallMoveMilliseconds &&
                    viewers.Length == sentViewers.Length &&
                    viewers.Zip(sentViewers, (now, sent) => now.IsNear(sent)).All(near => near);
                if (settingsSent && (sequence == sentSequence || canWait) && !pings) return false;
                sinceRequest.Restart();
                if (pings) sincePing.Restart();
                request.Ping = pings;
                request.Settings = settingsSent ? null : settings;
                request.Sequence = sentSequence = sequence;
                settingsSent = true;
                all = sentViewers = viewers;
            }
            request.Viewers = Array.ConvertAll(all, viewer => viewer.Write());
            return true;
        }

        private async Task<TerraneException> KeepReceivingAsync(WebSocket socket, CancellationTokenSource call)
        {
            CancellationToken cancel = call.Token;
            var chunk = new byte[1 << 16];
            var message = new MemoryStream();
            while (true)
            {
                lock (gate) call.CancelAfter(deadline);
                WebSocketReceiveResult result = await socket.ReceiveAsync(new ArraySegment<byte>(chunk), cancel);
                call.CancelAfter(Timeout.Infinite); // A wait for the game to poll is not the link's.
                message.Write(chunk, 0, result.Count);
                if (!result.EndOfMessage) continue;
                byte[] bytes = message.ToArray();
                message.SetLength(0);
                if (result.MessageType != WebSocketMessageType.Binary)
                {
                    return TerraneException.FromJson(Encoding.UTF8.GetString(bytes), "the server closed the stream");
                }
                await TakeAsync(V1.ProtoMessage.Read(new V1.StreamViewResponse(), bytes), cancel);
            }
        }

        /// <summary>It ends only with an exception.</summary>
        private async Task<TerraneException> ReadBakeAsync()
        {
            var view =
                new BakedView(bake, await bake.ReadIndexAsync(stop.Token), reply => TakeAsync(reply, stop.Token));
            lock (gate) settingsSent = false;
            V1.StreamViewRequest request = reader.Resume(default(Revision));
            for (await view.DescribeAsync();; request = new V1.StreamViewRequest())
            {
                stop.Token.ThrowIfCancellationRequested();
                if (AddNews(request)) view.Take(request);
                await(view.IsComplete ? Task.Delay(RequestMilliseconds, stop.Token) : view.AdvanceAsync(stop.Token));
            }
        }

        private async Task TakeAsync(V1.StreamViewResponse response, CancellationToken cancel)
        {
            long begun = reader.BytesBegunBy(response);
            while (!HasRoomFor(begun)) await Task.Delay(5, cancel);
            Publish(reader.Read(response), begun);
        }

        /// <summary>The server's count leaves out tiles that it has dropped and the game has yet to poll
        /// away.</summary>
        private bool HasRoomFor(long bytes)
        {
            lock (gate) return bytes == 0 || droppedBytes == 0 || reader.Bytes + droppedBytes + bytes <= budget;
        }

        private void Publish(ViewStep step, long begunBytes)
        {
            lock (gate)
            {
                status.Connected = true;
                status.Error = null;
                status.ReceivedTileBytes += begunBytes;
                liveBytes = reader.Bytes;
                if (step != null)
                {
                    client?.Note(step.Revision);
                    droppedBytes += step.Drop.Sum(tile => tile.Bytes);
                    // Only the newest of those that change no tile matters.
                    if (steps.Last != null && steps.Last.Value.Drop.Count + steps.Last.Value.Show.Count == 0)
                        steps.RemoveLast();
                    steps.AddLast(step);
                }
                status.PeakHeldBytes = Math.Max(status.PeakHeldBytes, liveBytes + droppedBytes);
            }
        }
    }
}
