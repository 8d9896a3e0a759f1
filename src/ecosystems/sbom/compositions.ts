import { isAcceptedGap } from '../../model/project';
import { copySpan, itemsAt, nodeAt, stringAt, stringsAt, type SyntaxNode } from '../../syntax/tree';
import type { ListingProblem } from '../dependency';
import { GAP_PROPERTY } from './meta';

/** The problem of a CycloneDX document that says that it lacks packages, or may lack some. */
export function findCompositionGaps(root: SyntaxNode): ListingProblem[] {
  const accepted = new Set(
    [nodeAt(root, 'metadata', 'component'), ...itemsAt(root, 'components')]
      .filter((component) =>
        itemsAt(component, 'properties').some(
          (each) => stringAt(each, 'name') === GAP_PROPERTY && isAcceptedGap(stringAt(each, 'value')),
        ),
      )
      .map((component) => stringAt(component, 'bom-ref')),
  );
  const gaps = itemsAt(root, 'compositions').flatMap((node): ListingProblem[] => {
    const aggregate = stringAt(node, 'aggregate') ?? '';
    const refs = [...stringsAt(node, 'assemblies'), ...stringsAt(node, 'dependencies')];
    const isAboutPackages = refs.length > 0 || !nodeAt(node, 'vulnerabilities');
    // A project that passes a gate still passes as an SBOM.
    const severity = refs.length > 0 && refs.every((ref) => accepted.has(ref)) ? 'note' : 'warning';
    return isAboutPackages && /^(incomplete|unknown)/.test(aggregate)
      ? [{ code: 'sbom-incomplete', severity, isUnread: true, aggregate, span: copySpan(node) }]
      : [];
  });
  return [...gaps.filter(({ severity }) => severity === 'warning'), ...gaps].slice(0, 1);
}
