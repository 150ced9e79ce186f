// Pull request 1 and its comments, served on loopback.
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { json } from "node:stream/consumers";

/** @import { Mapping } from "./types.mjs" */

const LONGEST_COMMENT = 65536;
// More than one page holds, so a client has to follow the links to find its own.
const OTHERS_COMMENTS = Array.from({ length: 120 }, (_, i) => ({
  id: 1000 + i,
  body: "Looks good.",
  user: { login: "reviewer", type: "User" },
}));

function pageOf(comments, url, response) {
  const size = Math.min(100, Number(url.searchParams.get("per_page") ?? 30));
  const page = Number(url.searchParams.get("page") ?? 1);
  url.searchParams.set("page", page + 1);
  if (page * size < comments.length) response.setHeader("Link", `<${url}>; rel="next"`);
  return comments.slice((page - 1) * size, page * size);
}

/**
 * Starts the server, which ends with the process.
 * @param {string} state The folder that keeps the workflow's comments between plays.
 * @param {Mapping} [pullRequest]
 * @returns {Promise<{url: string, comments: {body: string}[]}>} The comments change as the workflow writes them.
 */
export async function serveComments(state, pullRequest) {
  const file = path.join(state, "comments.json");
  const comments = fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, "utf8")) : [];

  async function write(request, edited) {
    if (!request.headers.authorization?.endsWith("write-token")) {
      return [403, { message: "Resource not accessible by integration" }];
    }
    const { body } = /** @type {Mapping} */ (await json(request));
    if (body.length > LONGEST_COMMENT) return [422, { message: "Body is too long" }];
    if (edited) edited.body = body;
    else comments.push({ id: 2000 + comments.length, body, user: { login: "github-actions[bot]", type: "Bot" } });
    fs.writeFileSync(file, JSON.stringify(comments));
    return edited ? [200, edited] : [201, comments.at(-1)];
  }

  async function answer(request, response) {
    const url = new URL(request.url, `http://${request.headers.host}`);
    const asks = (method, ending) => request.method === method && url.pathname.endsWith(ending);
    if (pullRequest && asks("GET", "/pulls/1")) return [200, pullRequest];
    if (asks("GET", "/issues/1/comments")) return [200, pageOf([...OTHERS_COMMENTS, ...comments], url, response)];
    const edited = comments.find((comment) => asks("PATCH", `/issues/comments/${comment.id}`));
    if (edited || asks("POST", "/issues/1/comments")) return write(request, edited);
    return [404, { message: "Not Found" }];
  }

  const server = http.createServer(async (request, response) => {
    const [status, body] = await answer(request, response);
    response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify(body));
  });
  await new Promise((ready) => server.listen(0, "127.0.0.1", () => ready()));
  server.unref();
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return { url: `http://127.0.0.1:${port}`, comments };
}
