import { fileURLToPath } from "node:url";

export default {
  base: "./",
  resolve: { alias: { "go2-core": fileURLToPath(new URL("generated/core.mjs", import.meta.url)) } },
  build: { target: "es2022", chunkSizeWarningLimit: 2000 },
  worker: { format: "es" },
};
