package pod

import "holdfast.dev/holdfast/apis/wellknown"

// ActionForgetChannels gives up the channels that a peer once had and has lost.
const ActionForgetChannels wellknown.Action = "forget-channels"
