// Plays the CUDA driver. The clique calls exist from DRIVER 5.
#include "machine.h"
#ifdef REAL_HEADERS
#include <cuda.h>
#undef cuDeviceGetUuid
#else
#include "nvidia-fallback.h"
#endif

// The GPU behind a CUDA ordinal: "cudaOrder" lists the GPUs as CUDA finds them, and the variable picks from those.
static int gpu_of(int ordinal) {
  int found = visible_id(getenv("CUDA_VISIBLE_DEVICES"), ordinal, number("cudaOrder.length"));
  return found < 0 ? -1 : (int)number("cudaOrder.%d", found);
}

#define ENTER_GPU(device) \
  int gpu = gpu_of(device); \
  if (gpu < 0) return CUDA_ERROR_INVALID_VALUE; \
  ENTER(gpu)

CUresult cuInit(unsigned flags) {
  ENTER(-1);
  // The real one connects to the daemon in this folder. Here the folder's being there stands for a daemon that runs.
  const char *pipes = getenv("CUDA_MPS_PIPE_DIRECTORY");
  if (pipes ? access(pipes, F_OK) == 0 : number("mpsAtDefault")) return 805;
  return flags ? CUDA_ERROR_INVALID_VALUE : gpu_of(0) < 0 ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *version) { *version = DRIVER >= 5 ? 13040 : 12080; return CUDA_SUCCESS; }

CUresult cuDeviceGetCount(int *count) {
  ENTER(-1);
  for (*count = 0; gpu_of(*count) >= 0;) ++*count;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) { ENTER_GPU(ordinal); *device = ordinal; return CUDA_SUCCESS; }

CUresult cuDeviceGetName(char *name, int length, CUdevice device) {
  ENTER_GPU(device);
  const char *instance = text("gpus.%d.migUuid", gpu) ? " MIG 1g.10gb" : "";
  snprintf(name, length, "%s%s", text("gpus.%d.name", gpu), instance);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice device) {
  ENTER_GPU(device);
  copy_bytes(uuid->bytes, sizeof uuid->bytes, text("gpus.%d.uuid", gpu));
  return CUDA_SUCCESS;
}

#if DRIVER >= 2
CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice device) {
  ENTER_GPU(device);
  const char *instance = text("gpus.%d.migUuid", gpu);
  copy_bytes(uuid->bytes, sizeof uuid->bytes, instance ? instance : text("gpus.%d.uuid", gpu));
  return CUDA_SUCCESS;
}
#endif

CUresult cuDeviceGetPCIBusId(char *id, int length, CUdevice device) {
  ENTER_GPU(device);
  address_t at = parse_address(text("gpus.%d.address", gpu));
  snprintf(id, length, "%04X:%02X:%02X.%X", at.domain, at.bus, at.device, at.function);
  return CUDA_SUCCESS;
}

// Less than NVML's total, as the driver keeps some for itself.
CUresult cuDeviceTotalMem_v2(size_t *bytes, CUdevice device) {
  ENTER_GPU(device);
  *bytes = number("gpus.%d.memory", gpu) - (512 << 20);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
  ENTER_GPU(device);
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: *value = number("gpus.%d.multiprocessors", gpu); break;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: *value = number("gpus.%d.capability.0", gpu); break;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: *value = number("gpus.%d.capability.1", gpu); break;
    case CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_SUPPORTED: *value = 1; break;
    case CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_FABRIC_SUPPORTED: *value = text("rack.chassis") != NULL; break;
    case CU_DEVICE_ATTRIBUTE_MULTICAST_SUPPORTED: *value = text("gpus.%d.fabric.state", gpu) != NULL; break;
    case CU_DEVICE_ATTRIBUTE_HOST_NUMA_ID: *value = number("gpus.%d.nodes", gpu); break;
    default: return CUDA_ERROR_INVALID_VALUE;
  }
  return CUDA_SUCCESS;
}

CUresult cuDeviceCanAccessPeer(int *can, CUdevice device, CUdevice peer) {
  ENTER_GPU(device);
  *can = !number("gpus.%d.noPeerAccess", gpu) && !number("gpus.%d.noPeerAccess", gpu_of(peer));
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetP2PAttribute(int *value, CUdevice_P2PAttribute attribute, CUdevice device, CUdevice peer) {
  ENTER_GPU(device);
  *value = 0;
  return attribute == CU_DEVICE_P2P_ATTRIBUTE_PERFORMANCE_RANK ? CUDA_SUCCESS : cuDeviceCanAccessPeer(value, device, peer);
}

#if DRIVER >= 5
// In no header that we have; these are the members that the CUDA 13.4 reference lists.
typedef struct { int type; unsigned id; } clique_t;

#define ENTER_FABRIC(device) \
  ENTER_GPU(device); \
  if (number("gpus.%d.fabric.state", gpu) != 3 || number("gpus.%d.fabric.status", gpu)) return CUDA_ERROR_NOT_SUPPORTED

CUresult cuDeviceGetFabricClusterUuid(CUuuid *uuid, CUdevice device) {
  ENTER_FABRIC(device);
  copy_bytes(uuid->bytes, sizeof uuid->bytes, text("gpus.%d.fabric.cluster", gpu));
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCliqueCount(size_t *count, CUdevice device) {
  ENTER_FABRIC(device);
  *count = number("gpus.%d.fabric.cliques.length", gpu) + number("cliquesOverstated");
  return CUDA_SUCCESS;
}

// Lists the highest type first, since no order is promised. "cliqueStride" plays a driver with larger entries.
CUresult cuDeviceGetCliqueInfo(clique_t *out, size_t *count, CUdevice device) {
  ENTER_FABRIC(device);
  size_t types = number("gpus.%d.fabric.cliques.length", gpu), stride = number("cliqueStride") ?: 1;
  if (*count == 0) return CUDA_ERROR_INVALID_VALUE;
  if (*count > types) *count = types;
  for (size_t entry = 0; entry < *count; entry++) {
    int type = types - 1 - entry;
    out[entry * stride] = (clique_t){type, number("gpus.%d.fabric.cliques.%d", gpu, type)};
  }
  return CUDA_SUCCESS;
}
#endif
