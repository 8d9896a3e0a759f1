export const copyJobs = {};
