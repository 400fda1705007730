// Where vendors' installers put their libraries, for when the loader's path lacks them.

const NVIDIA_FOLDERS = [
  // Kubernetes device plugins, the GPU operator's driver container, and WSL.
  "/usr/local/nvidia/lib64",
  "/run/nvidia/driver/usr/lib64",
  "/run/nvidia/driver/usr/lib/x86_64-linux-gnu",
  "/run/nvidia/driver/usr/lib/aarch64-linux-gnu",
  "/usr/lib/wsl/lib",
];

const ASCEND = "/usr/local/Ascend";

export function inFolders(names: string[], folders: string[]): string[] {
  return [...names, ...folders.flatMap((folder) => names.map((name) => `${folder}/${name}`))];
}

export function nvidiaCandidates(name: string): string[] {
  return inFolders([name], NVIDIA_FOLDERS);
}

export function aclFolders(): string[] {
  const homes = [process.env.ASCEND_HOME_PATH, `${ASCEND}/cann`, `${ASCEND}/ascend-toolkit/latest`];
  return homes.filter(Boolean).map((home) => `${home}/lib64`);
}

export function dcmiFolders(): string[] {
  return ["/usr/local/dcmi", `${ASCEND}/driver/lib64/driver`];
}

/** Ascend's libraries need others that they do not know the place of. The user's own path stays first. */
export function ascendLibraryPath(folders: string[]): string {
  const driver = ["", "/common", "/driver"].map((folder) => `${ASCEND}/driver/lib64${folder}`);
  return [process.env.LD_LIBRARY_PATH, ...folders, ...driver].filter(Boolean).join(":");
}
