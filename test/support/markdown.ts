import MarkdownIt from 'markdown-it';

const renderer = new MarkdownIt({ html: true, linkify: true });
// As in GitHub's Markdown, which VS Code renders: a bare `example.org` is no link.
renderer.linkify.set({ fuzzyLink: false });

/** What a renderer makes of Markdown: the kinds of markup in it, and the text that a reader sees. */
export function render(markdown: string) {
  const tokens = renderer.parse(markdown, {}).flatMap((token) => token.children ?? [token]);
  const plain = ['text', 'paragraph_open', 'paragraph_close'];
  return {
    markup: tokens.map(({ type }) => type).filter((type) => !plain.includes(type)),
    text: tokens
      .map(({ content }) => content)
      .join('')
      .replaceAll('\u200b', ''),
  };
}
