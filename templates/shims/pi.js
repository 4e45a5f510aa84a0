import { fileURLToPath } from "node:url";

/**
 * A tool's input as Pi will take it. A path may start with `@` or be a URL, and one call may hold several edits.
 * @param {unknown} input
 */
export function asMeant(input) {
  try {
    const given = /** @type {{path?: string, edits?: {oldText?: string, newText?: string}[]}} */ (input);
    const path = given.path?.replace(/^@/, "");
    const joined = (/** @type {"oldText" | "newText"} */ side) => given.edits?.map((edit) => edit[side]).join("\n");
    return {
      oldText: joined("oldText"),
      newText: joined("newText"),
      ...given,
      path: path?.startsWith("file://") ? fileURLToPath(path) : path,
    };
  } catch {
    // An exception would deny the tool, and Pi has a better message for a malformed input.
    return input;
  }
}
