import { browseFindings } from "./browse";
import { compareFindings } from "./compare";
import { listFindings } from "./list";
import { listGroupMembers } from "./members";
import { selectAllFindings } from "./select-all";

export const findingOperations = {
  "findings.list": listFindings,
  "findings.browse": browseFindings,
  "findings.members": listGroupMembers,
  "findings.compare": compareFindings,
  "findings.selectAll": selectAllFindings,
};
