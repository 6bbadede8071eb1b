include(sources.cmake)

function(add_core name)
    pybind11_add_module(${name} NO_EXTRAS ${ARGN})
    target_include_directories(${name} PRIVATE .)
    target_link_libraries(${name} PRIVATE Threads::Threads)
    install(TARGETS ${name} DESTINATION surreal_native)
endfunction()

# One module for each instruction set; surreal_native.backend imports the best that the processor runs.
# Apart, they cannot share an inline function that was compiled for instructions that the processor lacks.
function(add_cpu_core instructions)
    set(name _core_${instructions})
    add_core(${name} ${cpu_sources})
    target_compile_definitions(${name} PRIVATE SURREAL_MODULE=${name})
    target_compile_options(${name} PRIVATE -fno-math-errno -fno-trapping-math -ffp-contract=fast -fopenmp-simd ${ARGN})
endfunction()

add_cpu_core(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(avx2 -mavx2 -mfma)
    add_cpu_core(avx2 ${avx2})
    add_cpu_core(avx512 ${avx2} -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vnni -mprefer-vector-width=512)
endif()

# CUDA's runtime is linked statically and looks for the driver on first use, so the module loads on any machine.
if(CUDAToolkit_FOUND)
    add_core(_core_cuda ${cuda_sources})
    target_compile_definitions(_core_cuda PRIVATE SURREAL_CUDA)
    target_compile_options(_core_cuda PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda --expt-relaxed-constexpr>)
    target_link_libraries(_core_cuda PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})
    # Other libraries in the process bring their own runtime, whose calls must not be mixed with ours.
    target_link_options(_core_cuda PRIVATE LINKER:--exclude-libs,ALL)
endif()
