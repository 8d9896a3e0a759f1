export const FINDING_PROBLEMS = {};
