// What the collector asks the CUDA driver and the reader looks up. The ids are from cuda.h.

export const CUDA_ATTRIBUTES = {
  multiprocessors: 16,
  major: 75,
  minor: 76,
  multiGpuBoard: 84,
  boardGroup: 85,
  gpuDirectRdma: 116,
  fabricHandles: 128,
  multicast: 132,
  hostNuma: 134,
} as const;

export const PEER_ATTRIBUTES = { rank: 1, access: 2, nativeAtomics: 3, arrayAccess: 4, partialAtomics: 5 } as const;

/** The buffer for cliques is filled with this, so that a reader can tell how much of it the driver wrote. */
export const CLIQUE_FILLER = 0xa5;
