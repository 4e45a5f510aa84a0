// Serves a release's folder on loopback, also as an npm registry, and prints its address.
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";

const [folder, version] = process.argv.slice(2);

/**
 * @param {string} name
 * @param {string} address
 * @returns {string | undefined} What a registry says of the package, if there is one of that name.
 */
function packument(name, address) {
  const manifest = join(folder, "npm", `${name}-${version}.json`);
  if (!existsSync(manifest)) return undefined;
  const dist = { tarball: `${address}/npm/${name}-${version}.tgz` };
  const versions = { [version]: { ...JSON.parse(readFileSync(manifest, "utf8")), dist } };
  return JSON.stringify({ name, "dist-tags": { latest: version }, versions });
}

const server = createServer((request, response) => {
  const { pathname, origin } = new URL(request.url ?? "/", `http://${request.headers.host}`);
  const file = join(folder, pathname);
  const body = existsSync(file) ? readFileSync(file) : packument(pathname.slice(1), origin);
  response.writeHead(body ? 200 : 404).end(body);
});
server.listen(0, "127.0.0.1", () => {
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  console.log(`http://127.0.0.1:${port}`);
});
