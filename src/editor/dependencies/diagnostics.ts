import * as v from 'valibot';
import * as vscode from 'vscode';
import { displayId } from '../../model/findings';
import { oneLine } from '../../base/escape';
import { isAtLeast, type Verdict, VERDICTS } from '../../model/verdict';
import { isFixedIn } from '../../remediation/commonFix';
import { setting } from '../settings';
import { placeRange } from './places';
import type { RatedMark } from './groups';
import { diagnosticMessage, openFindings } from './wording';

const { Error, Warning, Information, Hint } = vscode.DiagnosticSeverity;

interface DiagnosticText {
  /** Empty if there is nothing to say. */
  readonly message: string;
  readonly code: string | undefined;
  /** Of the worst finding that the user still has to fix. */
  readonly verdict: Verdict | undefined;
  readonly failsGate: boolean;
}

/** A mark keeps its list of findings while it follows edits, so its text is cached. */
const textByFindings = new WeakMap<RatedMark['findings'], DiagnosticText>();

/** One for each dependency: a file with 44 findings on 14 packages has 14 things to do. */
export function toDiagnostics(marks: readonly RatedMark[]): vscode.Diagnostic[] {
  const floor = setting('dependencies.problemsFrom', v.picklist(VERDICTS), 'likely');
  return marks.flatMap((mark) => {
    const cached = textByFindings.get(mark.findings) ?? diagnosticText(mark);
    textByFindings.set(mark.findings, cached);
    const { message, code, verdict, failsGate } = cached;
    if (!message) {
      return [];
    }
    const severity = verdict
      ? diagnosticSeverity(verdict, floor, failsGate)
      : code === undefined
        ? Hint
        : Information;
    const diagnostic = new vscode.Diagnostic(placeRange(mark.place), message, severity);
    return Object.assign(diagnostic, { source: 'CVE Lens', code });
  });
}

function diagnosticText(mark: RatedMark): DiagnosticText {
  const open = openFindings(mark);
  const requested = mark.fix?.requested;
  // What the manifest has been upgraded past still shows in the lockfile, until it is installed.
  const worstUnfixed = open.find((finding) => !(finding.isOwn && requested && isFixedIn(requested, finding)));
  const worst = worstUnfixed ?? open[0];
  const message = worst
    ? diagnosticMessage(mark, worst)
    : mark.notChecked && `${mark.name} was not checked, as ${mark.notChecked}.`;
  return {
    message: oneLine(message ?? ''),
    code: worst && oneLine(displayId(worst)),
    verdict: worstUnfixed?.assessment.verdict,
    failsGate: open.some(({ failsGate }) => failsGate),
  };
}

function diagnosticSeverity(verdict: Verdict, floor: Verdict, failsGate: boolean): vscode.DiagnosticSeverity {
  if (failsGate) {
    return verdict === 'exploited' ? Error : Warning;
  }
  if (!isAtLeast(verdict, floor)) {
    return Hint;
  }
  return verdict === 'exploited' ? Error : verdict === 'likely' ? Warning : Information;
}
