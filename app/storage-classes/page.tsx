import type { Metadata } from "next";

export const metadata: Metadata = { title: "StorageClasses" };

export { StorageClassesPage as default } from "@/components/maintenance/storage-classes-page";
