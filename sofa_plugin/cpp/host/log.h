// Collects SOFA's warnings and errors for the scene that caused them.
#pragma once

#include <sofa/helper/logging/Message.h>
#include <sofa/helper/logging/MessageDispatcher.h>
#include <sofa/helper/logging/MessageHandler.h>

#include <mutex>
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

    void process(logging::Message& message) override {
        const std::lock_guard lock(mutex_);
        if (!messages_ || message.type() < logging::Message::Warning) return;
        // SOFA calls these errors too, although it has put them right.
        const std::string text = message.messageAsString();
        const bool mended =
            text.find("Letter case of flag") != text.npos || text.find("Fall back to item") != text.npos;
        messages_->push_back({message.type() >= logging::Message::Error && !mended, message.sender(), text});
    }

  private:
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
