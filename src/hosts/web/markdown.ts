/** Markdown from a model or a repository, as HTML that hides nothing and runs nothing. */
import MarkdownIt from "markdown-it";
import sanitize from "sanitize-html";
import { printable } from "../../system/text/wording.ts";

// Tags, comments, images and link definitions could each keep words from a person who is approving them.
const markdown = new MarkdownIt({ html: false, linkify: false }).disable(["image", "link", "reference", "entity"]);

export const escapeHtml: (text: string) => string = markdown.utils.escapeHtml;

export function renderMarkdown(text: string): string {
  return sanitize(markdown.render(printable(text.replace(/^\uFEFF/, ""))), {
    allowedTags:
      "h1 h2 h3 h4 h5 h6 p br hr ul ol li blockquote pre code em strong s a table thead tbody tr th td".split(" "),
    allowedAttributes: { ol: ["start"], a: ["href", "target", "rel"] },
    allowedSchemes: ["https", "http"],
    transformTags: { a: sanitize.simpleTransform("a", { target: "_blank", rel: "noreferrer" }) },
  });
}
