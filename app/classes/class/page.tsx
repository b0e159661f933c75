import type { Metadata } from "next";

export const metadata: Metadata = { title: "VolumeAttributesClass" };

export { ClassPage as default } from "@/components/classes/class-page";
