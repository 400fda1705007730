# Sets the node condition HardwareWiringProblem from the DaemonSet's verdict.
# In node-problem-detector's pod, mount this at /hopscope and the host's /run/hopscope at the same path, and add
# --config.custom-plugin-monitor=/hopscope/monitor.json
apiVersion: v1
kind: ConfigMap
metadata:
  name: hopscope-monitor
data:
  monitor.json: |
    {
      "plugin": "custom",
      "source": "hopscope",
      "pluginConfig": {
        "invoke_interval": "60s",
        "timeout": "5s",
        "max_output_length": 80,
        "concurrency": 1,
        "enable_message_change_based_condition_update": true
      },
      "conditions": [{ "type": "HardwareWiringProblem", "reason": "NoFault", "message": "hopscope finds no fault" }],
      "rules": [
        {
          "type": "permanent",
          "condition": "HardwareWiringProblem",
          "reason": "HopscopeFault",
          "path": "/bin/sh",
          "args": ["/hopscope/plugin.sh", "/run/hopscope/reason"]
        }
      ]
    }
  plugin.sh: |
    # Exit 0 is well, 1 is a problem, and 2 is unknown.
    if [ -z "$(find "$1" -mmin -15 2>/dev/null)" ]; then
      echo "unknown: hopscope has not run for 15 minutes"
      exit 2
    fi
    line=$(cat "$1")
    printf '%s\n' "$line"
    case $line in
      ok*) exit 0 ;;
      error* | warning* | info*) exit 1 ;;
      *) exit 2 ;;
    esac
