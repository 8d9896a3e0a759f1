export const SUPPRESSION_PROBLEMS = {};
