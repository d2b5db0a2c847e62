// Stands in for the payment sheet that WeChat adds to its browser, a moment after a page has loaded.
function installBridge(gateway) {
  function invoke(name, call, done) {
    const sheet = Object.assign(document.createElement("div"), { id: "wechat-sheet" });
    sheet.style.cssText = "position: fixed; inset: 50% 0 0; z-index: 9; background: #ddd; padding: 24px";
    const add = (text, outcome) => {
      const onclick = async () => {
        sheet.remove();
        done({ err_msg: `get_brand_wcpay_request:${name === "getBrandWCPayRequest" ? await outcome() : "fail"}` });
      };
      sheet.append(Object.assign(document.createElement("button"), { textContent: text, onclick }));
    };
    const query = new URLSearchParams({ ...call, directory: location.origin + location.pathname });
    add("确认支付", async () => (await fetch(`${gateway}/wechat-pay/sheet?${query}`)).text());
    add("关闭", () => "cancel");
    document.body.append(sheet);
  }
  setTimeout(() => {
    window.WeixinJSBridge = { invoke };
    document.dispatchEvent(new Event("WeixinJSBridgeReady"));
  }, 300);
}

installBridge("GATEWAY");
