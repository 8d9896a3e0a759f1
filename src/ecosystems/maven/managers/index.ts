import { gradle } from './gradle';
import { maven } from './maven';

export const MAVEN_MANAGERS = [maven, gradle];
