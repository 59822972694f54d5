// Minds the connection that carries viser's picture. It is a plain script, so that it runs before viser's own.
//
// viser tries again only while the page has the focus, and then each second. After many failures a browser delays each
// try for longer than that, so each is cut off by the next, for ever. Here a try waits until the viewer has been heard
// on the page's own socket, and until the try before it has ended.
{
  const RETRY_MS = 1000;
  /** @type {Worker | undefined} */
  let worker;
  let retryAtMs = Infinity;
  const post = Worker.prototype.postMessage;

  /** @param {MessageEvent} event */
  const hear = ({ data }) => {
    if (data.type === "message_batch") document.documentElement.classList.add("pictured");
    if (data.type !== "closed") return;
    document.documentElement.classList.remove("pictured");
    retryAtMs = performance.now() + RETRY_MS;
  };

  /**
   * @this {Worker}
   * @param {{type?: string}} message
   * @param {Transferable[] | StructuredSerializeOptions} [transfer]
   */
  Worker.prototype.postMessage = function (message, transfer) {
    if (message?.type === "set_server") {
      // eslint-disable-next-line @typescript-eslint/no-this-alias
      worker = this;
      worker.addEventListener("message", hear);
    }
    if (this !== worker || message.type !== "retry") Reflect.apply(post, this, [message, transfer]);
  };

  addEventListener("go2-news", () => {
    if (performance.now() < retryAtMs) return;
    retryAtMs = Infinity;
    post.call(worker, { type: "retry" });
  });
}
