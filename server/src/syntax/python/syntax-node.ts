/** A plain copy of a tree-sitter node, without comments. */
export interface SyntaxNode {
  readonly type: string;
  start: number;
  end: number;
  readonly children: SyntaxNode[];
}

const MISSING: SyntaxNode = { type: "missing", start: 0, end: 0, children: [] };

/** The child at an index, which may be negative. The grammar guarantees the ones that we ask for. */
export function child(node: SyntaxNode, index: number): SyntaxNode {
  return node.children.at(index) ?? MISSING;
}

export function childOfType(node: SyntaxNode, type: string): SyntaxNode | undefined {
  return node.children.find((candidate) => candidate.type === type);
}

/** The child that follows a token. */
export function childAfter(node: SyntaxNode, token: string): SyntaxNode | undefined {
  const index = node.children.findIndex(({ type }) => type === token);
  return index < 0 ? undefined : node.children[index + 1];
}

/** The children that are not brackets or commas. */
export function elements(node: SyntaxNode): SyntaxNode[] {
  return node.children.filter(({ type }) => type.length > 1 || !"()[]{},;".includes(type));
}
