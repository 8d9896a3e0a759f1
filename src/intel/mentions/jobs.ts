export const mentionJobs = {};
