export const REPORT_PROBLEMS = {};
