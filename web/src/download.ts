/** Downloads that show their progress, and end if they stall. */

/** With no byte for this long, a download has failed. */
const STALLED_MS = 15_000;

/** Of all downloads so far. */
export const progress = { bytes: 0 };

export async function download(url: string): Promise<Blob> {
  const giveUp = new AbortController();
  let timer = setTimeout(() => giveUp.abort(), STALLED_MS);
  const counted = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, onward) {
      clearTimeout(timer);
      timer = setTimeout(() => giveUp.abort(), STALLED_MS);
      progress.bytes += chunk.length;
      onward.enqueue(chunk);
    },
  });
  try {
    const response = await fetch(url, { signal: giveUp.signal });
    if (!response.ok) throw new Error(`${url} could not be loaded (${response.status})`);
    return await new Response(response.body!.pipeThrough(counted)).blob();
  } finally {
    clearTimeout(timer);
  }
}

export const downloadBytes = async (url: string) => (await download(url)).arrayBuffer();
export const downloadJson = async <T>(url: string): Promise<T> => JSON.parse(await (await download(url)).text());
