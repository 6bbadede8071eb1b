# One module for each instruction set; surreal_native.backend imports the best that the processor runs.
# Apart, they cannot share an inline function that was compiled for instructions that the processor lacks.
function(add_core instructions)
    set(name _core_${instructions})
    pybind11_add_module(${name} NO_EXTRAS
        module.cpp threads.cpp
        style/bindings.cpp style/label_runs.cpp style/live_codec.cpp style/live_kernels.cpp
        vision/bindings.cpp vision/guided.cpp vision/matching.cpp vision/optics.cpp vision/restoration.cpp
        vision/stereo.cpp vision/visibility.cpp)
    target_compile_definitions(${name} PRIVATE SURREAL_MODULE=${name})
    target_compile_options(${name} PRIVATE -fno-math-errno -fno-trapping-math -ffp-contract=fast -fopenmp-simd ${ARGN})
    target_include_directories(${name} PRIVATE .)
    target_link_libraries(${name} PRIVATE Threads::Threads)
    install(TARGETS ${name} DESTINATION surreal_native)
endfunction()

add_core(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(avx2 -mavx2 -mfma)
    add_core(avx2 ${avx2})
    add_core(avx512 ${avx2} -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vnni -mprefer-vector-width=512)
endif()
