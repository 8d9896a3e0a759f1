import type { ScanPorts } from '../host';
import { DependencyOrigin } from './dependencies';
import type { Origin } from './origin';
import { ReportOrigin } from './reports';
import { ServiceOrigin } from './service';

/** Where several origins have a finding, the first one's description is shown. */
export function createOrigins(context: ScanPorts): Origin[] {
  return [
    new ReportOrigin(context.files),
    new DependencyOrigin(context, context.files, context.otherVersion),
    new ServiceOrigin(context.host),
  ];
}
