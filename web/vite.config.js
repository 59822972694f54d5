import { fileURLToPath } from "node:url";

// Built anywhere but in the project's workflow, the page links to a copy of the README.
const { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: repository } = process.env;
const projectUrl = server && repository ? `${server}/${repository}` : "data/README.txt";

export default {
  base: "./",
  plugins: [
    {
      name: "project-url",
      transformIndexHtml: { order: "pre", handler: (html) => html.replace("%PROJECT_URL%", projectUrl) },
    },
  ],
  resolve: { alias: { "go2-core": fileURLToPath(new URL("generated/core.mjs", import.meta.url)) } },
  build: { target: "es2022", chunkSizeWarningLimit: 2000 },
  worker: { format: "es" },
};
