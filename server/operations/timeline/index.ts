export const timelineOperations = {};
