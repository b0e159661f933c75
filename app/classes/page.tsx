import type { Metadata } from "next";

export const metadata: Metadata = { title: "VolumeAttributesClasses" };

export { ClassesPage as default } from "@/components/classes/classes-page";
