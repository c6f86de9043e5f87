#include "logistic.h"

#import <Metal/Metal.h>
#include <chrono>
#include <cstring>
#include <stdexcept>

// Compiled when the program starts, so that the command line tools are enough to build it.
static const char* const shader = R"(
kernel void iterate(device const float* rates [[buffer(0)]], device float* settled [[buffer(1)]],
                    constant uint& iterations [[buffer(2)]], uint point [[thread_position_in_grid]])
{
    float x = 0.5f;
    for (uint i = 0; i < iterations; ++i)
        x = rates[point] * x * (1 - x);
    settled[point] = x;
})";

static void require(bool succeeded, NSError* error, const char* otherwise)
{
    if (!succeeded)
        throw std::runtime_error(error != nil ? error.localizedDescription.UTF8String : otherwise);
}

double iterateOnGpu(std::vector<float>& rates)
{
    @autoreleasepool {
        // Unlike MTLCreateSystemDefaultDevice(), this needs no window session.
        id<MTLDevice> device = MTLCopyAllDevices().firstObject;
        require(device != nil, nil, "no Metal device");
        NSError* error = nil;
        id<MTLLibrary> library = [device newLibraryWithSource:[NSString stringWithUTF8String:shader] options:nil error:&error];
        require(library != nil, error, "the shader does not compile");
        id<MTLComputePipelineState> pipeline = [device newComputePipelineStateWithFunction:[library newFunctionWithName:@"iterate"]
                                                                                     error:&error];
        require(pipeline != nil, error, "no pipeline");

        const size_t bytes = rates.size() * sizeof(float);
        id<MTLBuffer> input = [device newBufferWithBytes:rates.data() length:bytes options:MTLResourceStorageModeShared];
        id<MTLBuffer> output = [device newBufferWithLength:bytes options:MTLResourceStorageModeShared];
        id<MTLCommandQueue> queue = [device newCommandQueue];
        require(input != nil && output != nil && queue != nil, nil, "out of memory");

        double seconds = 0;
        for (int run = 0; run < 2; ++run) { // the first warms up
            const auto started = std::chrono::steady_clock::now();
            id<MTLCommandBuffer> commands = [queue commandBuffer];
            id<MTLComputeCommandEncoder> encoder = [commands computeCommandEncoder];
            [encoder setComputePipelineState:pipeline];
            [encoder setBuffer:input offset:0 atIndex:0];
            [encoder setBuffer:output offset:0 atIndex:1];
            [encoder setBytes:&iterations length:sizeof iterations atIndex:2];
            [encoder dispatchThreads:MTLSizeMake(rates.size(), 1, 1) threadsPerThreadgroup:MTLSizeMake(256, 1, 1)];
            [encoder endEncoding];
            [commands commit];
            [commands waitUntilCompleted];
            require(commands.status == MTLCommandBufferStatusCompleted, commands.error, "the GPU did not finish");
            seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
        }
        std::memcpy(rates.data(), output.contents, bytes);
        return seconds;
    }
}
