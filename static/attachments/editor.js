// The editor of rich text. What it can write is what the server keeps.
import { offerFiles, tell, upload } from "./uploading.js";

const PARTS =
  `Document Paragraph Text HardBreak Bold Italic BulletList OrderedList ListItem History Dropcursor Gapcursor
  TrailingNode Table TableRow TableHeader TableCell`.split(/\s+/);
const TOGGLES = {
  heading: "toggleHeading",
  bold: "toggleBold",
  bulletList: "toggleBulletList",
  orderedList: "toggleOrderedList",
};
const OWN_PICTURE = /^\/images\/\w+\.\w+$/;

/** @param {HTMLElement} widget */
async function edit(widget) {
  const library = await import(widget.dataset.library);
  const stored = widget.querySelector("textarea");
  const takesPictures = Boolean(widget.querySelector("[data-choose]"));
  const earlier = new Set(picturesOf(parse(stored.value)).map(sourceOf));

  function withoutForeignPictures(html) {
    const pasted = parse(html);
    const isKept = (source) => takesPictures && (OWN_PICTURE.test(source) || earlier.has(source));
    const foreign = picturesOf(pasted).filter((picture) => !isKept(sourceOf(picture)));
    for (const picture of foreign) picture.remove();
    if (foreign.length) tell(widget, widget.dataset.foreign, true);
    return pasted.body.innerHTML;
  }

  // After the selection and with a line below, since whatever comes next would replace a selected picture.
  const place = (src) =>
    editor.commands.insertContentAt(editor.state.selection.to, [
      { type: "image", attrs: { src } },
      { type: "paragraph" },
    ]);

  /** @param {DataTransfer} data */
  function takeFiles(data) {
    // Word puts a picture of the text beside the text.
    if (!takesPictures || !data?.files.length || data.getData("text/plain")) return false;
    tell(widget, "");
    upload(widget, [...data.files], place);
    return true;
  }

  const buttons = /** @type {NodeListOf<HTMLElement>} */ (widget.querySelectorAll("[data-style]"));
  const levelOf = (button) => (button.dataset.level ? { level: Number(button.dataset.level) } : {});
  const editor = new library.Editor({
    element: widget.querySelector(".fc-rich"),
    content: stored.value,
    extensions: [
      ...PARTS.map((name) => library[name]),
      library.Heading.configure({ levels: [2, 3, 1, 4] }),
      library.Image.extend({ addInputRules: () => [] }),
    ],
    editorProps: {
      attributes: { role: "textbox", "aria-multiline": "true", "aria-label": stored.labels[0]?.textContent.trim() },
      transformPastedHTML: withoutForeignPictures,
      handlePaste: (_view, event) => takeFiles(event.clipboardData),
      handleDrop: (_view, event) => takeFiles(event.dataTransfer),
    },
    onUpdate: ({ editor }) => {
      stored.value = editor.getHTML();
    },
    onTransaction: ({ editor }) => {
      for (const button of buttons) button.ariaPressed = String(editor.isActive(button.dataset.style, levelOf(button)));
    },
  });

  // A button that took the focus would swallow the next keys.
  widget.querySelector("[role=toolbar]").addEventListener("mousedown", (event) => event.preventDefault());
  for (const button of buttons) {
    button.onclick = () => editor.chain().focus()[TOGGLES[button.dataset.style]](levelOf(button)).run();
  }
  widget.querySelector("[data-undo]").addEventListener("click", () => editor.chain().focus().undo().run());
  if (takesPictures) offerFiles(widget, place);
}

const parse = (html) => new DOMParser().parseFromString(html, "text/html");
/** @param {Document} page */
const picturesOf = (page) => [...page.querySelectorAll("img")];
const sourceOf = (picture) => picture.getAttribute("src");

for (const widget of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".fc-editor"))) edit(widget);
