// An OpenGL context that needs no display: on a GPU where one has an EGL driver, and in software otherwise.
#pragma once

#include <stdexcept>
#include <string>

namespace surreal {

struct NoOpenGL : std::runtime_error {
    using runtime_error::runtime_error;
};

class Context {
  public:
    Context();
    ~Context();
    Context(const Context&) = delete;

    // Whether this process is a forked copy of the one that opened the driver, whose threads it lacks.
    static bool forked();

    // Makes a context current while it lives, and then gives the thread back to the one that it had.
    class Current {
      public:
        explicit Current(const Context& context);
        ~Current();
        Current(const Current&) = delete;

      private:
        unsigned api_;
        void *display_, *context_, *draw_, *read_;
    };

    std::string renderer() const;

  private:
    void* context_;
};

}  // namespace surreal
