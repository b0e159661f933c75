import type { Extension } from "@/server/extension-points/extension";
import { AttributesClasses } from "@/server/model/kubernetes/classes";
import { classRules } from "./findings";
import { classPlaybooks } from "./playbooks";

export const volumeAttributesClass: Extension = {
  id: "volume-attributes-class",
  page: { id: "classes", kind: AttributesClasses },
  rules: classRules,
  playbooks: classPlaybooks,
};
