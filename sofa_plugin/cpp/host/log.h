// Collects SOFA's warnings and errors for the scene that caused them.
#pragma once

#include <sofa/helper/logging/Message.h>
#include <sofa/helper/logging/MessageDispatcher.h>
#include <sofa/helper/logging/MessageHandler.h>

#include <algorithm>
#include <mutex>
#include <sstream>
#include <string>
#include <vector>

namespace surreal {

namespace logging = sofa::helper::logging;

struct Message {
    bool error;
    std::string source, text;
};

class Log final : public logging::MessageHandler {
  public:
    void send_to(std::vector<Message>* messages) {
        const std::lock_guard lock(mutex_);
        messages_ = messages;
    }

    // SOFA asks for it from 26.06 on. Before that there is nothing to override.
    std::string getName() const { return "SurReal"; }

    void process(logging::Message& message) override {
        const std::lock_guard lock(mutex_);
        if (!messages_ || message.type() < logging::Message::Warning) return;
        const std::string text = message.messageAsString();
        if (message.sender() == shader && !is_shader_failure(text)) return add_drivers_log(text);
        // SOFA calls these errors too, although it has put them right.
        const bool mended =
            text.find("Letter case of flag") != text.npos || text.find("Fall back to item") != text.npos;
        messages_->push_back({message.type() >= logging::Message::Error && !mended, message.sender(), text});
    }

  private:
    static constexpr std::string_view shader = "GLSLShader";

    static bool is_shader_failure(const std::string& text) {
        const auto starts = {"ERROR: Compilation of", "ERROR: Link of", "SHADER compilation failed", "No content",
                             "GLSLShader requires"};
        return std::ranges::any_of(starts, [&](const char* start) { return text.starts_with(start); });
    }

    // SOFA logs whatever the driver says of a shader as an error, even mere warnings. It matters only as the reason
    // for a failure, which SOFA has then logged just before.
    void add_drivers_log(const std::string& text) {
        if (messages_->empty() || messages_->back().source != shader || text.starts_with("Header:")) return;
        std::istringstream lines(text);
        for (std::string line; std::getline(lines, line);)
            if (line.find("warning:") == line.npos) messages_->back().text += " " + line;
    }

    std::mutex mutex_;
    std::vector<Message>* messages_ = nullptr;
};

inline Log& sofa_log = *new Log;  // SOFA still logs while the process exits

// Takes SOFA's log from the console, or from SofaPython3, while it lives.
class LogTo {
  public:
    explicit LogTo(std::vector<Message>* messages) : before_(logging::MessageDispatcher::getHandlers()) {
        sofa_log.send_to(messages);
        logging::MessageDispatcher::getHandlers() = {&sofa_log};
    }
    ~LogTo() {
        logging::MessageDispatcher::getHandlers() = before_;
        sofa_log.send_to(nullptr);
    }

  private:
    std::vector<logging::MessageHandler*> before_;
};

}  // namespace surreal
