set(shared_sources threads.cpp style/bindings.cpp style/live_codec.cpp vision/bindings.cpp)
set(cpu_sources ${shared_sources} module.cpp style/label_runs.cpp style/live_kernels.cpp
    vision/guided.cpp vision/matching.cpp vision/optics.cpp vision/restoration.cpp vision/stereo.cpp
    vision/survey.cpp vision/visibility.cpp)
set(cuda_sources ${shared_sources} cuda/module.cpp cuda/device.cpp cuda/dlpack.cpp cuda/memory.cpp cuda/pixels.cu
    cuda/style/live_kernels.cu cuda/vision/guided.cu cuda/vision/matching.cu cuda/vision/optics.cu
    cuda/vision/restoration.cu cuda/vision/stereo.cu cuda/vision/survey.cu cuda/vision/visibility.cu)
