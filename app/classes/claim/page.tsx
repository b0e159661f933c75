import type { Metadata } from "next";

export const metadata: Metadata = { title: "VolumeAttributesClass of a PVC" };

export { ClaimClassPage as default } from "@/components/classes/claim-page";
